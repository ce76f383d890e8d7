"""How do my picks read?"""

from rulefront.dashboard import front_panels
from rulefront.dashboard.rules import details, presenting, side_by_side
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.shell.lens import lens_on
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "The pinned rule sets side by side. Click a rule to see it in full."
    if not presenting.shown() and (opened := loading.open_comparison("How do my picks read?", lead)):
        run, comparison = opened
        chosen, pins = lens_on(comparison), pinning.pinned(run, comparison)
        part = side_by_side.toolbar(run, chosen, pins)
        front_panels.tell_of_filters(chosen)
        side_by_side.cards(chosen, pins, part)
        if pins:
            details.show(run, pins, part)
