"""All computation. Nothing here imports Streamlit."""

VERSION = "0.2.0"
