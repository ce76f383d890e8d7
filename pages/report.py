"""What do I hand over?"""

import streamlit as st

from rulefront.dashboard import hand_over
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "A report for the people who decide, and the rules for the systems that will run them."
    if opened := loading.open_comparison("What do I hand over?", lead):
        run, comparison = opened
        pins = pinning.pinned(run, comparison)
        left, right = st.columns([2, 3], gap="medium")
        with left:
            hand_over.report_panel(run, comparison, pins)
            hand_over.monitoring_panel()
        with right:
            hand_over.exports_panel(run, pins)
