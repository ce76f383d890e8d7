"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from rulefront.dashboard.shell import serving
from rulefront.dashboard.shell.logging_in import require_login
from rulefront.dashboard.shell.navigation import navigate
from rulefront.dashboard.shell.visitors import admit

# Streamlit imports this file once to find the server, and then runs it as a script for every page view.
if __name__ == "__main__":
    page = navigate()
    admit()
    require_login()
    page.run()
else:
    app = st.App(__file__, middleware=serving.MIDDLEWARE, lifespan=serving.lifespan)
