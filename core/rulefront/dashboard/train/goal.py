"""The Train page's first question. Its answers belong to the table, and are kept in the address."""

from typing import Any

import streamlit as st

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
_NONE = ""


def ask(table: Table) -> None:
    with layout.panel("goal"):
        st.subheader("What must the rules achieve?", anchor=False)
        titles, captions = ({aim: texts[at] for aim, texts in _AIMS.items()} for at in (0, 1))
        aim = _choice(
            st.radio,
            "aim",
            "Goal",
            titles,
            horizontal=True,
            captions=list(captions.values()),
            label_visibility="collapsed",
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            classes = {label: label for label in _rarest_first(table)}
            optional = {_NONE: "None in particular"} if aim == "classes" else {}
            help = "The class that the rules flag. Sensitivity, specificity and lift are told for it."
            _choice(st.selectbox, "positive", "Class of interest", optional | classes, width=220, help=help)
            if aim in _LEVELS:
                _number(aim, _LEVELS[aim][1], _LEVELS[aim][2], 280)
            if aim == "money":
                _price(table, "missed", "Missing one costs", 5)
                _price(table, "other", "A false alarm costs" if len(classes) == 2 else "Any other error costs", 1)
                _number("cap", "Flag at most this %", None, 160)


def settings_of(table: Table) -> dict[str, Any]:
    """The answers as fields of `Settings`."""
    answers, classes = state.view().goal, _rarest_first(table)
    aim, named = answers.get("aim"), answers.get("positive") if answers.get("positive") in classes else None
    positive = named or classes[0]
    if aim in _LEVELS:
        field, label, usual = _LEVELS[aim]
        return {"limits": Limits(positive, **{field: _share(_typed(aim, usual), label)})}  # type: ignore[arg-type]
    if aim != "money":
        return {"positive": named}
    prices = [
        f"{_typed(name, usual) or 0}*{column}" if (column := answers.get(f"{name}_of")) else _typed(name, usual) or 0
        for name, usual in (("missed", 5), ("other", 1))
    ]
    cap = _typed("cap", None)
    limits = None if cap is None else Limits(positive, max_flagged=_share(cap, "Flag at most this %"))
    return {"costs": Costs(positive, *prices), "limits": limits}


def _share(percentage: float | None, label: str) -> float:
    if percentage is None or not 0 < percentage <= 100:
        raise InputError(f'"{label}" needs a number above 0, and of at most 100.')
    return round(percentage / 100, 12)


def _rarest_first(table: Table) -> list[str]:
    return [as_text(label) for label, rows in table.y.value_counts(ascending=True).items() if rows]


def _price(table: Table, name: str, label: str, usual: float) -> None:
    numeric = [column for column, values in table.frame.items() if values.dtype.kind == "f" and column != table.target]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width="content"):
        _number(name, label, usual, 150)
        units = {_NONE: "a row"} | {column: f"× {column}" for column in numeric}
        _choice(st.selectbox, f"{name}_of", f"{label}, per", units, width=160, label_visibility="hidden")


def _typed(name: str, usual: float | None) -> float | None:
    text = state.view().goal.get(name)
    try:
        return usual if text is None else float(text) if text else None
    except ValueError:
        return usual


def _number(name: str, label: str, usual: float | None, width: int) -> None:
    # No bounds: a refused number would leave the old one in force unseen. Starting says what is wrong.
    key, typed = _key(name), _typed(name, usual)
    st.session_state[key] = None if typed is None else float(typed)
    options: dict[str, Any] = {"format": "%g", "placeholder": "No limit" * (usual is None), "width": width}
    st.number_input(label, value=None, step=1.0, key=key, on_change=_keep, args=(name, key), **options)


def _choice(widget: Any, name: str, label: str, titles: dict[str, str], **options: Any) -> str:
    key, kept = f"{_key(name)}_{len(titles)}", state.view().goal.get(name)
    st.session_state[key] = kept if kept in titles else next(iter(titles))
    return widget(label, list(titles), format_func=titles.get, key=key, on_change=_keep, args=(name, key), **options)


def _key(name: str) -> str:
    view = state.view()
    return f"goal_{name}_{view.source}_{view.target}"


def _keep(name: str, key: str) -> None:
    value = st.session_state[key]
    state.view().goal[name] = "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
