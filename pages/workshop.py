"""What if I change it?"""

from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.workshop import editor

with layout.page():
    lead = "Type your own rules or edit a learned set. The figures follow at once."
    if opened := loading.open_comparison("What if I change it?", lead):
        run, comparison = opened
        editor.show(run, loading.context_of(run), pinning.pinned(run, comparison))
