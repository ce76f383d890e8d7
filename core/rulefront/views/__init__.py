"""Plotly figures, HTML and text from records. User text is escaped here, once."""
