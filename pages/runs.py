"""Where is last week's work?"""

from rulefront.dashboard import layout, run_list
from rulefront.runs.store import Store

with layout.page():
    layout.heading("Where is last week's work?", "Every run is kept, with its table, until you delete it.")
    run_list.saved_run_opener()
    runs = Store().runs()
    if runs:
        run_list.show(runs)
    else:
        layout.start_here("There are no runs yet.")
