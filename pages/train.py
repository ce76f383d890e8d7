"""What shall we try?"""

import streamlit as st

from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.train import form
from rulefront.dashboard.widgets import run_progress

with layout.page():
    layout.heading(
        "What shall we try?", "Each method is trained many times over, from very short rule sets to long ones."
    )
    run = loading.current_run()
    with st.container(key="occasional_run"):
        if run is not None:
            run_progress.show(run)
    if run is None or not run.active:
        if (table := loading.current_table()) is None:
            layout.start_here("There is no table to train on yet.")
        else:
            form.show(table, run)
