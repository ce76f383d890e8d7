"""The dashboard's entry point: `streamlit run app.py`."""

from rulefront.dashboard.navigation import navigate
from rulefront.dashboard.visitors import admit

page = navigate()
admit()
page.run()
