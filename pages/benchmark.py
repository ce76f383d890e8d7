"""Does it hold across splits and datasets?"""

import streamlit as st

from rulefront.dashboard import benchmark_form, benchmark_panels, layout, loading

with layout.page():
    run = loading.current_benchmark()
    layout.heading(
        "Does it hold across splits and tables?",
        "One split can flatter any method. Here the whole comparison is repeated, on the same splits for all.",
        run,
    )
    if run is None:
        benchmark_form.show()
    else:
        benchmark_panels.show(run)
        if not run.active:
            with st.expander("Start another benchmark"):
                benchmark_form.show()
