"""What does simplicity cost?"""

import streamlit as st

from rulefront.dashboard import front_panels, layout, loading, pinning

with layout.page():
    run = loading.current_run()
    layout.heading(
        "What does simplicity cost?",
        "Each point is a rule set; up and to the left is better. Click one to read it and pin it.",
        run,
    )
    comparison = loading.comparison_or_guidance(run)
    if run is not None and comparison is not None:
        controls = front_panels.controls(run, comparison)
        pins = pinning.pinned(run, comparison)
        plot, side = st.columns([3, 2], gap="medium")
        # The preview first: it is the answer to a click, and the chart is slower to redraw.
        with side:
            front_panels.preview(comparison, controls, pins)
        with plot:
            front_panels.plot(controls, pins)
            pinning.strip(pins)
        front_panels.table(controls)
