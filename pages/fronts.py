"""What does simplicity cost?"""

import streamlit as st

from rulefront.dashboard import front_panels
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "Each point is a rule set; up and to the left is better. Click one to read it and pin it."
    if opened := loading.open_comparison("What does simplicity cost?", lead):
        run, comparison = opened
        top = st.container()
        controls = front_panels.controls(run, comparison)
        with top:
            front_panels.recommendation(controls.comparison)
        pins = pinning.pinned(run, comparison)
        plot, side = st.columns([3, 2], gap="medium")
        # The preview first: it is the answer to a click, and the chart is slower to redraw.
        with side:
            front_panels.preview(comparison, controls, pins)
        with plot:
            front_panels.plot(controls, pins)
            pinning.strip(pins)
        front_panels.table(controls)
