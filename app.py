"""The dashboard's entry point: `streamlit run app.py`."""

from rulefront.dashboard.navigation import navigate

navigate().run()
