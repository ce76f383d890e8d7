"""What changes from one pinned set to another."""

from collections.abc import Sequence

import streamlit as st

from rulefront.analysis.differences import difference_on
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets.row_tables import one_of, rows_table
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.differences import changes_html, contrast
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import PART_TITLES, difference_line, rates_line


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    if len(pins) < 2:
        return layout.notice("info", "Pin a second set to see where the two differ.")
    with st.container(horizontal=True, gap="medium"):
        first = one_of(pins, pins, "from", "From")
        second = one_of([solution for solution in pins if solution != first], pins, "to", "To")
    pair, rows = (first, second), loading.context_of(run).problem.parts[part]
    letters = [PIN_LETTERS[pins.index(solution)] for solution in pair]
    found = difference_on(first.ruleset, second.ruleset, rows, run.settings.costs)
    layout.say(
        f"{PART_TITLES[part]} rows: {difference_line(found, letters[0], letters[1], run.settings.axes_for_any_set)}"
    )
    if rates := rates_line(pair, letters, part, run.settings):
        layout.say(rates)
    if part != "test":
        st.caption(
            "These rows helped to make or choose the rules. For a fair comparison, switch to the test rows above."
        )
    shown, (flows, changes) = contrast(found, pair, letters, rows), st.columns([3, 2], gap="medium")
    with flows, layout.panel("flows"):
        layout.chart(shown.figure, "flows")
        st.caption(shown.caption)
    if not found.changes:
        return
    changes.html(changes_html(found, *letters))
    st.markdown("**The rows that change**")
    tested = [*first.ruleset.columns, *second.ruleset.columns]
    rows_table(run, part, shown.rows, tested, shown.columns, "changed-rows.csv")
