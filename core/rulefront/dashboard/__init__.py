"""The panels from which the pages are built. This is the only package that imports Streamlit."""
