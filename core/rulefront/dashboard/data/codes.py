"""Values that look like special codes, and the controls that declare them."""

from collections.abc import Mapping

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.data.codes import checked_codes, codes_with_rows
from rulefront.data.summary import ColumnSummary, TableSummary
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.rules.text_writer import codes_text

_LINES_WITHOUT_SCROLLING = 5


def show(summary: TableSummary | None) -> None:
    numeric = [c for c in summary.columns if c.kind == "numeric" and c.role == "feature"] if summary else []
    if not numeric:
        return
    listed = [column for column in numeric if column.codes or column.suspected_codes]
    suspects = {c.name: (*c.codes, *c.suspected_codes) for c in listed if c.suspected_codes}
    with st.expander("Special codes, such as -9 or 99999999", expanded=bool(listed), icon=":material/tag:"):
        with st.container(horizontal=True, vertical_alignment="center"):
            layout.say(
                f"{counted(len(suspects), 'column')} may hold codes that rules would take for quantities. "
                * bool(suspects)
                + "A declared code is a category beside the number: rules can name it, and no threshold is true of it."
            )
            if len(suspects) > 1:
                st.button("Declare all", type="primary", on_click=_declare, args=(suspects,))
        if listed:
            with st.container(height=260 if len(listed) > _LINES_WITHOUT_SCROLLING else "content", gap="xsmall"):
                for column in listed:
                    _line(column, suspects.get(column.name))
        _own_codes({column.name: column.codes for column in numeric})


def _line(column: ColumnSummary, wanted: tuple[float, ...] | None) -> None:
    name = column.name
    declared = f" Declared: {codes_text(column.codes)}." * bool(column.codes)
    suspected = f" Likely codes: {codes_with_rows(column.suspected_codes)}." * bool(wanted)
    with st.container(horizontal=True, vertical_alignment="center"):
        if wanted:
            st.button("Declare", key=f"declare_{name}", on_click=_declare, args=({name: wanted},), width=90)
        if column.codes:
            st.button("Undo", key=f"undeclare_{name}", on_click=_declare, args=({name: ()},), width=90)
        layout.say(f'"{name}".{declared}{suspected}')


def _own_codes(declared: Mapping[str, tuple[float, ...]]) -> None:
    key = f"codes_{state.view().source}_{declared}"

    def add() -> None:
        name, text = st.session_state[f"{key}_column"], st.session_state[f"{key}_text"]
        try:
            if name is None or not (codes := checked_codes(name, text)):
                raise InputError("Choose a column, and type its codes with commas between them.")
            _declare({name: (*declared[name], *codes)})
        except InputError as error:
            st.session_state["codes_problem"] = str(error)

    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Column", list(declared), None, key=f"{key}_column", placeholder="Choose a column", width=260)
        st.text_input("Its codes", key=f"{key}_text", placeholder="-7, -8, -9", width=220)
        st.form_submit_button("Add codes", on_click=add)
    if problem := st.session_state.pop("codes_problem", None):
        layout.notice("error", problem)


def _declare(codes: Mapping[str, tuple[float, ...]]) -> None:
    view = state.view()
    view.codes = {name: checked_codes(name, own) for name, own in {**view.codes, **codes}.items() if own}
