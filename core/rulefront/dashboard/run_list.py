"""The stored runs: reopen, rename, resume, delete."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from rulefront.dashboard.shell import layout, loading, sharing, state
from rulefront.dashboard.shell.reach import server_is_shared
from rulefront.dashboard.widgets.run_progress import stop_or_resume
from rulefront.dashboard.widgets.run_saving import save_button
from rulefront.runs.run_file import SUFFIX, unpack_run
from rulefront.runs.store import Run, Store
from rulefront.views.wording import method_title, run_facts

_RUNS_PER_PAGE = 15
_COLOURS: dict[str, Any] = {
    "waiting": "gray",
    "starting": "blue",
    "running": "blue",
    "finished": "green",
    "stopped": "gray",
    "interrupted": "orange",
}


def show(runs: Sequence[Run], all_columns: bool) -> None:
    pages = range(0, len(runs), _RUNS_PER_PAGE)
    first = 0
    if len(pages) > 1:
        first = st.selectbox(
            "Runs", pages, format_func=lambda n: f"{n + 1} to {min(n + _RUNS_PER_PAGE, len(runs))}", width=200
        )
    for run in runs[first : first + _RUNS_PER_PAGE]:
        with layout.panel(run.id):
            _row(run, all_columns)
    if active := {run.id: _standing(run) for run in runs if run.active}:
        _rerun_when_one_moves(active)


def saved_run_opener() -> None:
    with st.popover("Open a saved run", icon=":material/upload:"), layout.errors_shown():
        if file := st.file_uploader(f"A {SUFFIX} file"):
            store = Store()
            _open(store.run(unpack_run(store, file.getvalue())))


@st.fragment(run_every=1)
def _rerun_when_one_moves(standings: Mapping[str, str]) -> None:
    if any(_standing(loading.polled(run_id)) != shown for run_id, shown in standings.items()):
        st.rerun()


def _standing(run: Run) -> str:
    return f"no. {run.place} in queue" if run.place else "running" if run.active else run.status


def _row(run: Run, all_columns: bool) -> None:
    facts, status, actions = st.columns([4.4, 1.4, 6.2], vertical_alignment="center")
    with facts:
        started = time.strftime("%d %b %Y, %H:%M", time.localtime(run.created))
        layout.titled(run.name, f"{started} · {run_facts(run)}\n{', '.join(map(method_title, run.settings.methods))}")
    status.badge(_standing(run), color=_COLOURS[run.status])
    with actions, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"), layout.errors_shown():
        stop_or_resume(run)
        if st.button("Open", key=f"open_{run.id}", type="primary"):
            _open(run)
        save_button("Save", run, all_columns, f"save_{run.id}")
        if server_is_shared() and st.button("Share", key=f"share_{run.id}"):
            sharing.show_link(run)
        if st.button("Rename", key=f"rename_{run.id}"):
            _rename(run)
        if st.button("Delete", key=f"delete_{run.id}", disabled=run.active):
            _delete(run)


def _open(run: Run) -> None:
    view = state.view()
    if run.kind == "benchmark":
        view.benchmark = run.id
        layout.go_to("benchmark")
    else:
        view.open_with_table(run.id)
        layout.go_to("train" if run.active else "fronts")


@st.dialog("Rename this run")
def _rename(run: Run) -> None:
    with st.form("rename", border=False), layout.errors_shown():
        name = st.text_input("Name", run.name, max_chars=120)
        if st.form_submit_button("Save", type="primary"):
            Store().rename(run.id, name)
            st.rerun()


@st.dialog("Delete this run?")
def _delete(run: Run) -> None:
    layout.titled(run.name, "Its results, its table and the upload that it came from will be gone for good.")
    with layout.errors_shown():
        if st.button("Delete for good", type="primary"):
            Store().delete(run.id)
            # The server's memory holds tables too.
            st.cache_resource.clear()
            view = state.view()
            if view.run == run.id:
                view.open_run(None)
            view.mend_source()
            if view.benchmark == run.id:
                view.benchmark = None
            st.rerun()
