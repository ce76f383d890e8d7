"""Sensitivity, specificity and their kin, for the pinned sets."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.widgets.row_tables import class_of_interest
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.diagnostics import DIAGNOSTICS_NOTE, diagnostics_html
from rulefront.views.wording import pin_names


def show(run: Run, pins: Sequence[Solution], _part: str) -> None:
    positive = class_of_interest(run, pins[0].train)
    st.html(diagnostics_html(pin_names(pins), [solution.test for solution in pins], positive))
    st.caption(f"On the {pins[0].test.rows:,} test rows. {DIAGNOSTICS_NOTE}")
