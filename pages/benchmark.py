"""Does it hold across splits and datasets?"""

import streamlit as st

from rulefront.dashboard.benchmark import form, results
from rulefront.dashboard.shell import layout, loading

with layout.page():
    run = loading.current_benchmark()
    layout.heading(
        "Does it hold across splits and tables?",
        "One split can flatter any method. Here the whole comparison is repeated, on the same splits for all.",
        run,
    )
    if run is None:
        form.show()
    else:
        results.show(run)
        if not run.active:
            with st.expander("Start another benchmark"):
                form.show()
