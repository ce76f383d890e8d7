"""How the rows will be divided, and the columns that decide it."""

import streamlit as st

from rulefront.dashboard.shell import fields, layout, loading, state
from rulefront.data.table import Table
from rulefront.search.basis import Basis
from rulefront.service.stored_table import AnySheet

# Beside the columns' positions, in a list of choices.
_AUTOMATIC, _NONE = -2, -1


def show(sheet: AnySheet, table: Table | None, basis: Basis | None) -> None:
    view = state.view()
    names = [name for name in sheet.kinds if table is None or name != table.target]
    with layout.panel("division"):
        st.markdown("**How the rules will be checked**")
        key = table.schema.only("group") if table and view.group is None else None
        _choice(
            "group",
            "Rows that belong together",
            {_AUTOMATIC: f"Found: the same {key}" if key else "Find a repeating key, and copies", _NONE: "None do"},
            names,
            "Several rows of one customer or patient must not be split between learning and checking, or the rules "
            "would be rewarded for knowing them.",
        )
        dates_first = sorted(
            (name for name in names if sheet.kinds[name] != "categorical"), key=lambda name: sheet.kinds[name] != "date"
        )
        _choice(
            "time",
            "Order in time",
            {_AUTOMATIC: "None: divide at random"},
            dates_first,
            "The rules then learn on the past and are checked on the future, as they will be in use.",
        )
        own = table.schema.only("weight") if table and view.weight is None else None
        _choice(
            "weight",
            "Weight of each row",
            {_AUTOMATIC: f"The file's own: {own}", _NONE: "All count alike"}
            if own or view.weight == ""
            else {_AUTOMATIC: "All count alike"},
            [name for name in names if sheet.kinds[name] == "numeric"],
            "For a survey or an oversampled table: how many cases each row stands for. Learning and scores go by it.",
        )
        if basis is not None:
            layout.say(basis.division)


def _choice(role: str, label: str, plain: dict[int, str], names: list[str], help: str) -> None:
    view = state.view()
    chosen = getattr(view, role)
    # A column that is the target, or is not in this sheet, takes up its role again when that changes.
    if chosen and (chosen == view.target or chosen not in loading.current_sheet().kinds):
        chosen = None
    # A link may name a column that is not on the list, and it must be possible to clear that too.
    names = names if not chosen or chosen in names else [*names, chosen]
    values: dict[int, str | None] = {_AUTOMATIC: None, _NONE: "", **dict(enumerate(names))}
    titles = plain | dict(enumerate(names))
    current = next((option for option in titles if values[option] == chosen), _AUTOMATIC)
    watched = fields.watch(role, current, lambda option: setattr(view, role, values[option]), titles)
    st.selectbox(label, list(titles), list(titles).index(current), titles.__getitem__, help=help, **watched)
