"""Whether the pinned sets' probabilities come true."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.data.labels import as_text
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.calibration import CALIBRATION_NOTE, calibration_view, class_of_interest


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    problem = loading.context_of(run).problem
    names = [as_text(label) for label in problem.dataset.classes]
    usual = names[class_of_interest(problem)]
    chosen = state.looks().one(st.selectbox, "class", "Class", {name: name for name in names}, usual, width=260)
    view = calibration_view(problem, pins, part, names.index(chosen))
    layout.say(view.sentence)
    with layout.panel("calibration"):
        layout.chart(view.figure, "calibration")
    flattered = " The probabilities were counted on the training rows, so judge them on the test rows."
    st.caption(CALIBRATION_NOTE + flattered * (part != "test"))
