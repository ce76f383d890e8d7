"""What do I hand over?"""

import streamlit as st

from rulefront.dashboard import hand_over, layout, loading, pinning

with layout.page():
    run = loading.current_run()
    layout.heading(
        "What do I hand over?",
        "A report for the people who decide, and the rules for the systems that will run them.",
        run,
    )
    comparison = loading.comparison_or_guidance(run)
    if run is not None and comparison is not None:
        pins = pinning.pinned(run, comparison)
        left, right = st.columns([2, 3], gap="medium")
        with left:
            hand_over.report_panel(run, comparison, pins)
        with right:
            hand_over.exports_panel(run.id, pins)
