"""What if I change it?"""

from rulefront.dashboard import layout, loading, pinning, workshop

with layout.page():
    run = loading.current_run()
    layout.heading(
        "What if I change it?", "Type your own rules or edit a learned set. The figures follow at once.", run
    )
    comparison = loading.comparison_or_guidance(run)
    if run is not None and comparison is not None:
        workshop.show(run, loading.context_of(run), pinning.pinned(run, comparison))
