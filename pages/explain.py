"""Why this decision?"""

import streamlit as st

from rulefront.dashboard import explain_panels, layout, loading, pinning

with layout.page():
    run = loading.current_run()
    layout.heading(
        "Why this decision?", "One row through every pinned set: what is read, and what would change the outcome.", run
    )
    comparison = loading.comparison_or_guidance(run)
    if run is not None and comparison is not None:
        if pins := pinning.pinned(run, comparison):
            one_row, new_file = st.tabs(["One row", "Decide a new file"])
            with one_row:
                explain_panels.one_row(run.id, loading.context_of(run), pins)
            with new_file, layout.errors_shown():
                explain_panels.new_file(loading.context_of(run), pins)
        else:
            layout.notice("info", "Nothing is pinned yet.")
            layout.link("fronts", "Pick from the fronts", primary=True)
