"""What does simplicity cost?"""

import streamlit as st

from rulefront.dashboard import front_panels
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.shell.lens import lens_on
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "Each point is a rule set; up and to the left is better. Click one to read it and pin it."
    if opened := loading.open_comparison("What does simplicity cost?", lead):
        run, comparison = opened
        chosen, pins = lens_on(comparison), pinning.pinned(run, comparison)
        with st.container():
            front_panels.recommendation(chosen.comparison)
        front_panels.controls(run, chosen)
        plot, side = st.columns([3, 2], gap="medium")
        # The preview first: it is the answer to a click, and the chart is slower to redraw.
        with side:
            front_panels.preview(chosen, pins)
        with plot:
            front_panels.plot(chosen, pins)
            pinning.strip(pins, chosen)
        front_panels.table(chosen)
