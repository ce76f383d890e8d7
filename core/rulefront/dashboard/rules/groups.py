"""Flag rates and error rates across the groups of a column."""

from collections.abc import Sequence

import streamlit as st

from rulefront.analysis.groups import group_columns, rates_in_run
from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets.row_tables import class_of_interest
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.groups import groups_html
from rulefront.views.wording import PART_TITLES, pin_names
from rulefront.views.words.results import RESULT_WORDS


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    context, task = loading.context_of(run), run.settings.axes.task
    with st.container(horizontal=True):
        names = {name: name for name in group_columns(context.table)}
        column = state.looks().one(st.selectbox, "groups", "Compare the groups of", names, next(iter(names)), width=320)
        positive = None if why_not("class of interest", task) else class_of_interest(run, pins[0].train)
    if context.table.schema.roles[column] == "ignored":
        layout.say(f'No rule tests "{column}", but other columns may stand in for it.')
    frames = [rates_in_run(solution.ruleset, context, part, column, positive) for solution in pins]
    st.html(groups_html(column, positive, pin_names(pins), frames))
    st.caption(f"{PART_TITLES[part]} rows. {RESULT_WORDS[task].groups_note}")
