"""Where is last week's work?"""

import streamlit as st

from rulefront.dashboard import run_list
from rulefront.dashboard.shell import layout, logging_in, reach, visitors
from rulefront.dashboard.widgets.run_saving import all_columns_wanted
from rulefront.runs.store import Store

with layout.page():
    lead = "Every run is kept, with its table, until you delete it."
    if reach.server_is_shared():
        lead += f" Yours are listed only {'for your login' if visitors.login() else 'in this browser'}."
    layout.heading("Where is last week's work?", lead)
    runs = Store().runs()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        run_list.saved_run_opener()
        all_columns = bool(runs) and all_columns_wanted("runs_all_columns")
        st.space("stretch")
        logging_in.show_account()
    if runs:
        run_list.show(runs, all_columns)
    else:
        layout.start_here("There are no runs yet.")
