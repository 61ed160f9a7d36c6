"""All computation. Nothing here imports Streamlit."""

VERSION = "0.5.0"
