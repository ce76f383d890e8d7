"""One row through every pinned set, and a new file through them."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from rulefront.analysis.explanation import explain
from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.widgets.row_tables import MOST_ROWS_SHOWN
from rulefront.data.labels import as_text
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.model.scoring import beside_input
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.scoring import score_file
from rulefront.views.cards import explanations_html
from rulefront.views.wording import PART_TITLES, pin_names

_FIELDS_ACROSS = 5


def one_row(run_id: str, context: Context, pins: Sequence[Solution]) -> None:
    table, problem = context.table, context.problem
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        first = int(problem.partition.tuning.held_out[0]) + 1
        number = st.number_input(
            "Row of the table", 1, len(table.frame), first, key=f"row_{run_id}", persist_state="session", width=180
        )
        part = next(part for part, rows in problem.row_numbers.items() if number - 1 in rows)
        layout.say(f'A {PART_TITLES[part].lower()} row. Its true class is "{as_text(table.y.iloc[number - 1])}".')
    names = list(dict.fromkeys(column for solution in pins for column in solution.ruleset.columns))
    row = {}
    with st.expander(
        "Its values: change any, or clear one to make it missing", expanded=len(names) <= 2 * _FIELDS_ACROSS
    ):
        for index, name in enumerate(names):
            if index % _FIELDS_ACROSS == 0:
                places = st.columns(_FIELDS_ACROSS)
            with places[index % _FIELDS_ACROSS]:
                row[name] = _field(context, name, table.frame[name].iloc[number - 1], f"value_{run_id}_{number}_{name}")
    st.html(explanations_html(pins, [explain(solution.ruleset, row, problem.learning.features) for solution in pins]))
    st.caption(
        "The smallest change alters the fewest columns, to the nearest values that the training rows have. It says "
        "how the rules work, not what a person could or should change."
    )


def new_file(context: Context, pins: Sequence[Solution]) -> None:
    file = st.file_uploader("A file with the columns that the rules test, in any order. It needs no target.")
    if file is None:
        return
    scored = score_file([context.described(solution).ruleset for solution in pins], state.view().second_file(file))
    cases = scored[0].cases
    notices = list(cases.notices)
    warnings: dict[str, list[str]] = {}
    decisions: dict[str, Any] = {}
    for name, answers in zip(pin_names(pins), scored, strict=True):
        try:
            own = answers.decisions
        except InputError as error:
            layout.notice("error", f"{name}: {error}")
            continue
        decisions |= {"row": own["row"]} | {f"{name[0]} {title}": own[title] for title in own if title != "row"}
        notices += answers.reading_notices
        for warning in answers.warnings:
            warnings.setdefault(warning, []).append(name[0])
    layout.notice("warning", *(f"For {', '.join(letters)}: {warning}" for warning, letters in warnings.items()))
    if decisions:
        decided, renamings = beside_input(decisions, cases.written())
        layout.notice("info", *dict.fromkeys(notices), *renamings)
        name = f"{PurePath(file.name).stem}-decisions.csv"
        layout.download(f"Download {counted(len(decided), 'decision')}", decided, name, type="primary")
        st.dataframe(decided.head(MOST_ROWS_SHOWN), hide_index=True, placeholder="")
        st.caption(
            "Every row of the file has a line, with its cells as they were written. The probability is that of the "
            "prediction. Rule 0 is a tree's fallback, for a row that no rule covers. In an additive set, the rule is "
            "the main reason. An empty prediction is one on which the set abstains."
        )


def _field(context: Context, name: str, value: Any, key: str) -> str | float | None:
    # A widget can be cleared only if it starts empty, so the row's value goes in through its state.
    values = context.problem.dataset.features.column(name)[0].values
    if key not in st.session_state:
        st.session_state[key] = None if pd.isna(value) else float(value) if values is None else as_text(value)
    if values is None:
        return st.number_input(layout.literal(name), value=None, step=1.0, format="%g", key=key, placeholder="missing")
    return st.selectbox(layout.literal(name), values, index=None, key=key, placeholder="missing")
