"""Was my file read properly?"""

from rulefront.dashboard.data import reading_panels, welcome
from rulefront.dashboard.shell import layout, state

with layout.page():
    if state.view().source is None:
        welcome.show()
    else:
        reading_panels.show()
