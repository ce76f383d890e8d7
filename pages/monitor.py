"""Does it still hold?"""

from rulefront.dashboard import monitor_panels
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "Hold newer cases against the training rows, and see what has shifted."
    opened = loading.open_comparison("Does it still hold?", lead)
    if opened and (pins := pinning.pins_or_guidance(*opened)):
        monitor_panels.show(opened[0], pins)
