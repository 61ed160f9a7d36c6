"""All computation. Nothing here imports Streamlit."""

VERSION = "0.1.0"
