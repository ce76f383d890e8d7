"""How do my picks read?"""

from rulefront.dashboard import layout, loading, pinning, rule_details, rule_panels

with layout.page():
    lead = "The pinned rule sets side by side. Click a rule to see it in full."
    if opened := loading.open_comparison("How do my picks read?", lead):
        run, comparison = opened
        pins = pinning.pinned(run, comparison)
        part = rule_panels.toolbar(run, comparison, pins)
        rule_panels.cards(comparison, pins, part)
        if pins:
            rule_details.show(run, pins, part)
