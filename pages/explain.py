"""Why this decision?"""

from rulefront.dashboard import explain_panels
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import pinning

with layout.page():
    lead = "One row through every pinned set: what is read, and what would change the outcome."
    opened = loading.open_comparison("Why this decision?", lead)
    if opened and (pins := pinning.pins_or_guidance(*opened)):
        run = opened[0]
        one_row, new_file = state.looks().all_tabs("explain", ["One row", "Decide a new file"])
        with one_row, layout.errors_shown():
            explain_panels.one_row(run.id, loading.context_of(run), pins)
        with new_file, layout.errors_shown():
            explain_panels.new_file(loading.context_of(run), pins)
