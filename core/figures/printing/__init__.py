"""Plotly figures redrawn with Matplotlib for print. No browser and no network are needed."""
