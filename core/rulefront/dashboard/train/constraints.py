"""The Train page's constraints. Like the goal, they belong to the table and are kept in the address."""

from collections.abc import Callable, Sequence

import streamlit as st

from rulefront.analysis.scope import why_not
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
from rulefront.views.words.forms import FORM_WORDS


def ask(table: Table) -> Callable[[], Constraints]:
    """A closed expander. What it returns gives the answers, or says what is wrong with them."""
    columns = table.schema.named("feature")
    numeric = [name for name in columns if table.kinds[name] == "numeric"]
    words, first = FORM_WORDS[table.task], ""
    rising, falling = f"{words.prefix}up", f"{words.prefix}down"
    with st.expander("Constraints that every set must keep"):
        left, right = st.columns(2)
        with left:
            up = _columns(rising, words.up, numeric, words.monotone_help, opposite=falling)
            banned = _columns("unused", "Columns that may not be used", columns, words.banned_help)
        with right:
            down = _columns(falling, words.down, numeric, words.monotone_help, opposite=rising)
            help = "One a line. No rule then singles out any of the values that meet it."
            forbid = _text("forbid", "Conditions that may not be used", 'age > 60\nmarital = "single"', help)
        if not why_not("first rules", table.task):
            help = "Your policy's knock-outs, without ELSE. The methods learn from the rows that these leave."
            first = _text("first", "Rules that come first", 'IF column > 30 AND other = "value" THEN "class"', help)
    monotone = dict.fromkeys(up, "up") | dict.fromkeys(down, "down")
    return lambda: Constraints(monotone, first, (*banned, *forbid.splitlines()))


def checked_sentences(settings: Settings, table: Table) -> list[str]:
    if not (constraints := on_table(settings.constraints, table)):
        return []
    if why_not("goal", table.task):
        BoundConstraints.of(constraints, Features.of(table.X), (), None, table.task)
        return constraints.sentences(None)
    classes, named = encode_labels(table.y)[0], settings.class_of_interest
    if named is None and constraints.monotone:
        raise InputError("Choose the class of interest, so that the columns' directions have a meaning.")
    positive = None if named is None else classes[position_of(named, classes)]
    BoundConstraints.of(constraints, Features.of(table.X), classes, positive).refuse_clash(classes)
    return constraints.sentences(positive)


def _columns(name: str, label: str, options: Sequence[str], help: str, opposite: str = "") -> list[str]:
    answers = state.goal()
    chosen = answers.listed(name)
    # A chosen column that no longer fits stays in view and is refused, since a constraint must not lapse unseen.
    options = list(dict.fromkeys([*options, *chosen]))

    def keep(columns: list[str]) -> None:
        answers.set(name, columns, [])
        if opposite:
            answers.set(opposite, [column for column in answers.listed(opposite) if column not in columns], [])

    watched = fields.watch(f"constraints_{name}", chosen, keep, options)
    st.multiselect(label, options, chosen, help=help, placeholder="None", **watched)
    return chosen


def _text(name: str, label: str, example: str, help: str) -> str:
    return state.goal().text(st.text_area, name, label, help=help, placeholder=example, height="content")
