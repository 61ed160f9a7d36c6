"""Wording, the one catalogue of figures, the result files and the HTML report."""
