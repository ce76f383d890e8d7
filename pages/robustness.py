"""What if values are missing?"""

from rulefront.dashboard import robustness_panels
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "The shortest set has nothing to spare. See what that costs."
    opened = loading.open_comparison("What if values are missing?", lead)
    if opened and (pins := pinning.pins_or_guidance(*opened)):
        run = opened[0]
        robustness_panels.show(run, pins)
