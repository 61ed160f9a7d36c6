"""All computation. Nothing here imports Streamlit."""
