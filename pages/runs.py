"""Where is last week's work?"""

from rulefront.dashboard import run_list
from rulefront.dashboard.shell import layout, visitors
from rulefront.runs.store import Store

with layout.page():
    lead = "Every run is kept, with its table, until you delete it."
    if visitors.server_is_shared():
        lead += f" Yours are listed only {'for your login' if visitors.login() else 'in this browser'}."
    layout.heading("Where is last week's work?", lead)
    run_list.saved_run_opener()
    runs = Store().runs()
    if runs:
        run_list.show(runs)
    else:
        layout.start_here("There are no runs yet.")
