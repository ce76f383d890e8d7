"""What shall we try?"""

import streamlit as st

from rulefront.dashboard import layout, loading, run_progress, train_form

with layout.page():
    layout.heading(
        "What shall we try?", "Each method is trained many times over, from very short rule sets to long ones."
    )
    run = loading.current_run()
    if run is not None:
        run_progress.show(run)
    if run is None or not run.active:
        table = loading.current_table()
        if table is None:
            layout.start_here("There is no table to train on yet.")
        else:
            if run is not None:
                st.subheader("Start a new comparison", anchor=False)
            train_form.show(table, run)
