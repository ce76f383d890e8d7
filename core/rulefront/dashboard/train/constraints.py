"""The Train page's constraints. Like the goal, they belong to the table and are kept in the address."""

from collections.abc import Callable, Sequence

import streamlit as st

from rulefront.dashboard.shell import fields, state
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.metrics.costs import position_of
from rulefront.rules.constraints import Constraints
from rulefront.rules.constraints.bound import BoundConstraints
from rulefront.search.constraining import on_table
from rulefront.search.settings import Settings

_OPPOSITES = {"up": "down", "down": "up"}


def ask(table: Table) -> Callable[[], Constraints]:
    """A closed expander. What it returns gives the answers, or says what is wrong with them."""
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
    return lambda: Constraints(monotone, first, (*banned, *forbid.splitlines()))


def checked_sentences(settings: Settings, table: Table) -> list[str]:
    if not (constraints := on_table(settings.constraints, table)):
        return []
    classes, named = encode_labels(table.y)[0], settings.class_of_interest
    if named is None and constraints.monotone:
        raise InputError("Choose the class of interest, so that the columns' directions have a meaning.")
    positive = None if named is None else classes[position_of(named, classes)]
    BoundConstraints.of(constraints, Features.of(table.X), classes, positive).refuse_clash(classes)
    return constraints.sentences(positive)


def _columns(name: str, label: str, options: Sequence[str], help: str) -> list[str]:
    answers = state.goal()
    chosen = answers.listed(name)
    # A chosen column that no longer fits stays in view and is refused, since a constraint must not lapse unseen.
    options = list(dict.fromkeys([*options, *chosen]))

    def keep(columns: list[str]) -> None:
        answers.set(name, columns, [])
        if other := _OPPOSITES.get(name):
            answers.set(other, [column for column in answers.listed(other) if column not in columns], [])

    watched = fields.watch(f"constraints_{name}", chosen, keep, options)
    st.multiselect(label, options, chosen, help=help, placeholder="None", **watched)
    return chosen


def _text(name: str, label: str, example: str, help: str) -> str:
    return state.goal().text(st.text_area, name, label, help=help, placeholder=example, height="content")
