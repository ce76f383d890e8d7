"""Was my file read properly?"""

from rulefront.dashboard import data_panels, layout, state, welcome

with layout.page():
    if state.view().source is None:
        welcome.show()
    else:
        data_panels.show()
