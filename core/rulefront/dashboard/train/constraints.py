"""The Train page's constraints. Like the goal, they belong to the table and are kept in the address."""

import json
from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.train import goal
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.metrics.costs import position_of
from rulefront.rules.constraints import Constraints
from rulefront.rules.constraints.bound import BoundConstraints
from rulefront.search.settings import Settings

_OPPOSITES = {"up": "down", "down": "up"}


def ask(table: Table) -> Constraints:
    """A closed expander and, below it, what is in force or what is wrong with it."""
    columns = [name for name, kind in table.kinds.items() if name != table.target and name in table.X]
    numeric = [name for name in columns if table.kinds[name] == "numeric"]
    with st.expander("Constraints that every set must keep"):
        left, right = st.columns(2)
        help = "For any two rows that differ only there. It needs a class of interest."
        with left:
            up = _columns("up", "Higher values only count towards the class of interest", numeric, help)
            banned = _columns("unused", "Columns that may not be used", columns, "The first rules may still use them.")
        with right:
            down = _columns("down", "Higher values only count against it", numeric, help)
            help = "One a line. No rule then singles out any of the values that meet it."
            forbid = _text("forbid", "Conditions that may not be used", 'age > 60\nmarital = "single"', help)
        help = "Your policy's knock-outs, without ELSE. The methods learn from the rows that these leave."
        first = _text("first", "Rules that come first", 'IF column > 30 AND other = "value" THEN "class"', help)
    monotone = dict.fromkeys(up, "up") | dict.fromkeys(down, "down")
    constraints = Constraints(monotone, first, (*banned, *forbid.splitlines()))
    if constraints:
        with layout.errors_shown():
            layout.notice("info", *_checked_sentences(constraints, table))
    return constraints


def _checked_sentences(constraints: Constraints, table: Table) -> list[str]:
    classes, named = encode_labels(table.y)[0], Settings(**goal.settings_of(table)).class_of_interest
    if named is None and constraints.monotone:
        raise InputError("Choose the class of interest above, so that the columns' directions have a meaning.")
    positive = None if named is None else classes[position_of(named, classes)]
    BoundConstraints.of(constraints, Features.of(table.X), classes, positive).refuse_clash(classes)
    return constraints.sentences(positive)


def _columns(name: str, label: str, options: Sequence[str], help: str) -> list[str]:
    key = _key(name)
    st.session_state[key] = chosen = _kept_columns(name)
    # A chosen column that no longer fits stays in view and is refused, since a constraint must not lapse unseen.
    options = list(dict.fromkeys([*options, *chosen]))
    return st.multiselect(label, options, key=key, help=help, placeholder="None", on_change=_keep_columns, args=(name,))


def _text(name: str, label: str, example: str, help: str) -> str:
    key, answers = _key(name), state.view().goal
    st.session_state[key] = answers.get(name, "")
    return st.text_area(
        label, key=key, help=help, placeholder=example, height="content", on_change=_keep_text, args=(name,)
    )


def _key(name: str) -> str:
    return f"constraints_{name}_{state.view().source}"


def _kept_columns(name: str) -> list[str]:
    try:
        return list(map(str, json.loads(state.view().goal.get(name, "[]"))))
    except (ValueError, TypeError):
        return []


def _keep_columns(name: str) -> None:
    chosen = st.session_state[_key(name)]
    lists = {name: chosen}
    if other := _OPPOSITES.get(name):
        lists[other] = [column for column in _kept_columns(other) if column not in chosen]
    for question, columns in lists.items():
        _keep(question, json.dumps(columns, ensure_ascii=False) if columns else "")


def _keep_text(name: str) -> None:
    _keep(name, st.session_state[_key(name)])


def _keep(name: str, answer: str) -> None:
    answers = state.view().goal
    answers[name] = answer
    if not answer:
        del answers[name]
