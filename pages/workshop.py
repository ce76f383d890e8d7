"""What if I change it?"""

from rulefront.dashboard import layout, loading, pinning, workshop

with layout.page():
    lead = "Type your own rules or edit a learned set. The figures follow at once."
    if opened := loading.open_comparison("What if I change it?", lead):
        run, comparison = opened
        workshop.show(run, loading.context_of(run), pinning.pinned(run, comparison))
