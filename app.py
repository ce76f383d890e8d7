"""The dashboard's entry point: `streamlit run app.py`."""

from rulefront.dashboard.shell.navigation import navigate
from rulefront.dashboard.shell.visitors import admit

page = navigate()
admit()
page.run()
