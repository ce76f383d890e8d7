"""How do my picks read?"""

from rulefront.dashboard import layout, loading, pinning, rule_details, rule_panels

with layout.page():
    run = loading.current_run()
    layout.heading("How do my picks read?", "The pinned rule sets side by side. Click a rule to see it in full.", run)
    comparison = loading.comparison_or_guidance(run)
    if run is not None and comparison is not None:
        pins = pinning.pinned(run, comparison)
        part = rule_panels.toolbar(run, comparison, pins)
        rule_panels.cards(comparison, pins, part)
        if pins:
            rule_details.show(run, pins, part)
