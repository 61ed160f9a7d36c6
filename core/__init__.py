"""All computation. Nothing here imports Streamlit."""

VERSION = "0.3.0"
