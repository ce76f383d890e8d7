"""How near the pinned sets' amounts come to the true ones."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import layout, loading
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.predicted_plot import predicted_view


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    view = predicted_view(loading.context_of(run), pins, part)
    layout.say(view.sentence)
    with layout.panel("predicted"):
        layout.chart(view.figure, "predicted")
    flattered = " These rows helped to make or choose the rules, so judge them on the test rows."
    st.caption(view.note + flattered * (part != "test"))
