"""One row through every pinned set, and a new file through them."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from rulefront.analysis.explanation import explain
from rulefront.analysis.finding_rows import rows_holding
from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.widgets.row_tables import MOST_ROWS_SHOWN
from rulefront.data.labels import as_text
from rulefront.data.table import Table
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing
from rulefront.model.scoring import beside_input
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.scoring import score_file
from rulefront.views.cards import explanations_html
from rulefront.views.wording import PART_TITLES, pin_names
from rulefront.views.words.explain import EXPLAIN_WORDS

_FIELDS_ACROSS = 5
_MOST_ROWS_LISTED = 200


def one_row(run_id: str, context: Context, pins: Sequence[Solution]) -> None:
    table, problem, words = context.table, context.problem, EXPLAIN_WORDS[context.table.task]
    if (number := _chosen_row(context)) is None:
        return
    names = list(dict.fromkeys(column for solution in pins for column in solution.ruleset.columns))
    own = {name: _as_field_value(context, name, table.frame[name].iloc[number - 1]) for name in names}
    keys = {name: f"value_{run_id}_{number}_{name}" for name in names}
    standing, row = st.container(horizontal=True, vertical_alignment="center"), {}
    with st.expander(
        "Its values: change any, or clear one to make it missing", expanded=len(names) <= 2 * _FIELDS_ACROSS
    ):
        for index, name in enumerate(names):
            if index % _FIELDS_ACROSS == 0:
                places = st.columns(_FIELDS_ACROSS)
            with places[index % _FIELDS_ACROSS]:
                row[name] = _field(context, name, own[name], keys[name])
    with standing:
        if changed := [name for name in names if row[name] != own[name]]:
            layout.say(f"A made-up case: row {number:,} with {listing(changed)} changed. It has no {words.truth}.")
            st.button("Undo the changes", on_click=st.session_state.update, args=({keys[n]: own[n] for n in changed},))
        else:
            part = next(part for part, rows in problem.row_numbers.items() if number - 1 in rows)
            title, truth = PART_TITLES[part].lower(), words.truth_text(table.y.iloc[number - 1])
            layout.say(f"{_row_title(table, number)} is a {title} row. Its {words.truth} is {truth}.")
    st.html(explanations_html(pins, [explain(solution.ruleset, row, problem.learning.features) for solution in pins]))
    st.caption(
        "The smallest change alters the fewest columns, to the nearest values that the training rows have. It says "
        "how the rules work, not what a person could or should change."
    )


def new_file(context: Context, pins: Sequence[Solution]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        file = st.file_uploader("A file with the columns that the rules test, in any order. It needs no target.")
        layout.link("monitor", "Monitor newer cases", help="See what has shifted since training.")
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
            "Every row of the file has a line, with its cells as they were written. "
            + EXPLAIN_WORDS[context.table.task].columns
        )


def _chosen_row(context: Context) -> int | None:
    """Counted from 1. The address has its number, and never what was searched for, which may name a person."""
    table, looks = context.table, state.looks()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        hint = "A key or any other value. Put commas between several."
        wanted = st.text_input("Find a row", placeholder=hint, key="wanted_row", width=420).strip()
        column = st.selectbox("In the column", list(table.frame), None, placeholder="Any", key="row_by", width=200)
        if not wanted:
            usual = int(context.problem.partition.tuning.held_out[0]) + 1
            number = looks.number("row", "Or give its number", usual, whole=True, width=180)
        elif len(found := _rows_found(table, wanted, column)):
            titles = {int(position) + 1: _row_title(table, position + 1) for position in found[:_MOST_ROWS_LISTED]}
            label = f"{counted(len(found), 'row')} found" + f": the first {len(titles)}" * (len(found) > len(titles))
            number = looks.one(st.selectbox, "row", label, titles, next(iter(titles)), width=320)
            looks.set("row", number)
        else:
            number = None
    if number is None:
        layout.notice("warning", f'No row has "{wanted}". A value must be given in full.')
    elif not 1 <= number <= len(table.frame):
        raise InputError(f"The table's rows are numbered from 1 to {len(table.frame):,}.")
    return number


def _rows_found(table: Table, wanted: str, column: str | None) -> np.ndarray:
    """A key comes first: customer 24 is meant, and not everyone who is 24."""
    keys = table.schema.named("key", "group")
    if column is None and keys and len(found := rows_holding(table.frame, wanted, keys)):
        return found
    return rows_holding(table.frame, wanted, None if column is None else [column])


def _row_title(table: Table, number: int) -> str:
    keys = {name: table.frame[name].iloc[number - 1] for name in table.schema.named("key", "group")[:2]}
    named = ", ".join(f"{name} {as_text(value)}" for name, value in keys.items() if not pd.isna(value))
    return f"Row {number:,}" + f" ({named})" * bool(named)


def _as_field_value(context: Context, name: str, cell: Any) -> str | float | None:
    is_number = context.problem.dataset.features.column(name)[0].values is None
    return None if pd.isna(cell) else float(cell) if is_number else as_text(cell)


def _field(context: Context, name: str, value: Any, key: str) -> str | float | None:
    # A widget can be cleared only if it starts empty, so the row's value goes in through its state.
    values = context.problem.dataset.features.column(name)[0].values
    st.session_state.setdefault(key, value)
    if values is None:
        return st.number_input(layout.literal(name), value=None, step=1.0, format="%g", key=key, placeholder="missing")
    return st.selectbox(layout.literal(name), values, index=None, key=key, placeholder="missing")
