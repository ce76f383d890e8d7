"""The sets that the user has saved with a run, to copy, pin or delete."""

from collections.abc import Callable, Sequence

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.widgets import pinning
from rulefront.runs.store import Run, Store
from rulefront.search.records import Solution
from rulefront.service.pins import remove_rules
from rulefront.views.wording import method_title, size_line


def name_of(solution: Solution) -> str:
    return str(solution.params.get("name") or method_title(solution.method))


def show(run: Run, saved: Sequence[Solution], copy: Callable[[Solution], None]) -> None:
    if saved and st.button(f"Saved sets ({len(saved)})", icon=":material/folder_open:"):
        _dialog(run, saved, copy)


@st.dialog("The sets saved with this run", width="large")
def _dialog(run: Run, saved: Sequence[Solution], copy: Callable[[Solution], None]) -> None:
    for solution in saved:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"), layout.errors_shown():
            layout.titled(name_of(solution), size_line(solution.train))
            if st.button("Copy", key=f"copy_{solution.id}"):
                copy(solution)
                st.rerun()
            if st.button("Pin", key=f"pin_{solution.id}", disabled=solution.id in (state.view().pins or ())):
                pinning.pin(solution.id)
                st.rerun()
            with st.popover("Delete", disabled=not run.editable):
                deleting = st.button("Delete for good", key=f"delete_{solution.id}", type="primary")
            if deleting:
                remove_rules(Store(), run, solution.id)
                pinning.unpin(solution.id)
                st.rerun()
