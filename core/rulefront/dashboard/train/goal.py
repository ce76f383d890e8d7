"""The Train page's first question. Its answers belong to the table, and are kept in the address."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell import layout, state
from rulefront.data.labels import as_text
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.metrics.costs import Costs
from rulefront.metrics.limits import Limits

_AIMS = {
    "classes": ("Tell the classes apart", "Every class counts alike."),
    "budget": ("Catch the most within a budget", "Only so many cases can be reviewed."),
    "recall": ("Clear the most, missing few", "To rule out safely, as in screening."),
    "precision": ("Catch the most, with sure flags", "Each false alarm does harm."),
    "money": ("Lose the least money", "Errors have a price."),
}
# The field of `Limits`, its label, and the percentage that it starts at.
_LEVELS = {
    "budget": ("max_flagged", "Flag at most this % of rows", 5),
    "recall": ("min_recall", "Catch at least this % of them", 95),
    "precision": ("min_precision", "At least this % of flags are right", 50),
}


def ask(table: Table) -> Callable[[], dict[str, Any]]:
    """What it returns gives the answers as fields of `Settings`, or says what is wrong with them."""
    if why_not("goal", table.task):
        return _cap_alone(table)
    answers, classes = state.goal(), _rarest_first(table)
    with layout.panel("goal"):
        st.subheader("What must the rules achieve?", anchor=False)
        titles, captions = {aim: texts[0] for aim, texts in _AIMS.items()}, [texts[1] for texts in _AIMS.values()]
        aim = answers.one(
            st.radio, "aim", "Goal", titles, "classes", horizontal=True, captions=captions, label_visibility="collapsed"
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            labels: dict[str | None, str] = {None: "None in particular"} if aim == "classes" else {}
            labels |= {label: label for label in classes}
            help = "The class that the rules flag. Sensitivity, specificity and lift are told for it."
            usual = next(iter(labels))
            positive = answers.one(st.selectbox, "positive", "Class of interest", labels, usual, width=220, help=help)
            levels = _levels(aim)
            most_rules = _most_rules() if "rules" in answers.texts else None
        prices = []
        if aim == "money":
            other = "A false alarm costs" if len(classes) == 2 else "Any other error costs"
            with st.container(horizontal=True, gap="medium"):
                prices = [_price(table, "missed", "Missing one costs", 5), _price(table, "other", other, 1)]

    def settings() -> dict[str, Any]:
        shares: dict = {_LEVELS[name][0]: _share(level, _LEVELS[name][1]) for name, level in levels.items()}
        limits = Limits(positive, **shares, max_rules=most_rules) if shares or most_rules is not None else None
        costs = Costs(str(positive), *prices) if prices else None
        return {"positive": positive if aim == "classes" else None, "limits": limits, "costs": costs}

    return settings


def _cap_alone(table: Table) -> Callable[[], dict[str, Any]]:
    with layout.panel("cap"):
        aim, cap = st.columns([3, 1], vertical_alignment="center")
    with aim:
        layout.titled("The goal", f'Estimate "{table.target}" with the least error.')
    with cap:
        most_rules = _most_rules()
    return lambda: {"limits": None if most_rules is None else Limits(max_rules=most_rules)}


def _most_rules() -> int | None:
    return state.goal().number("rules", "Rules, at most", None, True, placeholder="No limit", width=160)


def _levels(aim: str) -> dict[str, float | None]:
    """The aim's own level, and further ones: a cap beside money, and any that a run from the command line had."""
    answers, levels = state.goal(), {}
    for name, (_, label, usual) in _LEVELS.items():
        if name == aim:
            levels[name] = answers.number(name, label, usual, width=240)
        elif (aim, name) == ("money", "budget") or f"also_{name}" in answers.texts:
            level = answers.number(f"also_{name}", label, None, placeholder="No limit", width=220)
            levels |= {} if level is None else {name: level}
    return levels


def _share(percentage: float | None, label: str) -> float:
    if percentage is None or not 0 < percentage <= 100:
        raise InputError(f'"{label}" needs a number above 0, and of at most 100.')
    return round(percentage / 100, 12)


def _rarest_first(table: Table) -> list[str]:
    return [as_text(label) for label, rows in table.y.value_counts(ascending=True).items() if rows]


def _price(table: Table, name: str, label: str, usual: float) -> float | str:
    answers = state.goal()
    numeric = [column for column, values in table.frame.items() if values.dtype.kind == "f" and column != table.target]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width="content"):
        factor = answers.number(name, label, usual, width=150) or 0
        # A chosen column that no longer fits stays in view and is refused, since the cost must not change unseen.
        columns = filter(None, [*numeric, answers.texts.get(f"{name}_of")])
        units = {"": "a row"} | {column: f"× {column}" for column in columns}
        of = answers.one(st.selectbox, f"{name}_of", f"{label}, per", units, "", width=160, label_visibility="hidden")
    return f"{factor:.15g}*{of}" if of else factor
