"""What if values are missing?"""

from rulefront.dashboard import layout, loading, pinning, robustness_panels

with layout.page():
    run = loading.current_run()
    layout.heading("What if values are missing?", "The shortest set has nothing to spare. See what that costs.", run)
    if (pins := pinning.pins_or_guidance(run)) and run is not None:
        robustness_panels.show(run, pins)
