"""From the ids in the view to tables and results, cached between reruns."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import add_script_run_ctx

from rulefront.dashboard.shell import layout, sharing, state
from rulefront.dashboard.shell.reach import server_is_shared
from rulefront.dashboard.shell.run_choices import choices_of
from rulefront.data.codes import with_codes
from rulefront.data.spellings import find_name
from rulefront.data.summary import TableSummary, summarize
from rulefront.data.table import Table
from rulefront.errors import InputError, unknown_name
from rulefront.reading.samples import SAMPLES
from rulefront.reading.sheet import ReadOptions, load_sheet
from rulefront.runs.folder import home_folder
from rulefront.runs.queue import advance
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import UPLOAD_GONE, Run, Store
from rulefront.search.basis import Basis
from rulefront.search.comparison import Comparison
from rulefront.search.context import Context
from rulefront.search.preparing import prepare
from rulefront.search.settings import Settings
from rulefront.service.stored_table import AnySheet, StoredSheet
from rulefront.views.wording import step_title

# Ten visitors, each with a table of their own, should not push each other's out.
_TABLES_KEPT = 12 if server_is_shared() else 4
_ROWS_TO_LOAD_AHEAD = 10_000
# Loading at once would slow down the page that asks for it.
_SECONDS_TO_DRAW = 1.0


def current_sheet() -> AnySheet:
    view = state.view()
    sheet = _sheet(_readable(view.source), view.read_options())
    if isinstance(sheet, StoredSheet) and view.target is None:
        vars(view).update(vars(choices_of(sheet, Store().run(str(view.source).removeprefix("run:")).settings)))
    return sheet


def current_table() -> Table | None:
    return None if state.view().source is None else chosen_table()[0]


def chosen_target(sheet: AnySheet, view: state.View) -> str | None:
    """None if the sheet has no such column, as when another sheet has been chosen since."""
    with suppress(InputError):
        return None if view.target is None else find_name(view.target, sheet.kinds)
    return None


def chosen_table() -> tuple[Table, TableSummary]:
    return _as_chosen(current_sheet(), state.view())


def _as_chosen(sheet: AnySheet, view: state.View) -> tuple[Table, TableSummary]:
    target = chosen_target(sheet, view)
    columns = {name for name in sheet.kinds if name != target}
    kinds = {name: kind for name, kind in view.kinds.items() if name in columns}
    group, time, weight = (
        None if name and name not in columns else name for name in (view.group, view.time, view.weight)
    )
    roles = (False if group == "" else group, time, False if weight == "" else weight)
    return _table(str(view.source), view.read_options(), target, view.task, kinds, roles, view.codes)


def current_run() -> Run | None:
    run = _run(state.view().run, "comparison")
    if run is None and state.view().run is not None:
        state.view().open_run(None)
    return run


def current_benchmark() -> Run | None:
    run = _run(state.view().benchmark, "benchmark")
    state.view().benchmark = run.id if run else None
    return run


def polled(run_id: str) -> Run:
    """A run afresh, for a fragment that watches it."""
    try:
        store = Store()
        run = store.run(run_id)
    except InputError:
        # It was deleted or its link withdrawn, which the whole page will say.
        st.rerun()
    if run.status == "waiting":
        # Each worker starts the next as it ends, unless it is killed.
        advance(store.home)
    return run


def queue_line(run: Run) -> str:
    return f"Waiting for its turn: number {run.place} in the queue."


def comparison_of(run: Run) -> Comparison:
    failed = tuple(step.name for step in run.steps if step.state == "failed")
    return _comparison(home_folder(), run.id, (run.revision, run.settings.methods, failed))


def open_comparison(title: str, lead: str) -> tuple[Run, Comparison] | None:
    """Head the page, and give the open run with its results, if it has any."""
    run = current_run()
    layout.heading(title, lead, run)
    comparison = _comparison_or_guidance(run)
    return None if run is None or comparison is None else (run, comparison)


def _comparison_or_guidance(run: Run | None) -> Comparison | None:
    """The run's results; or, where there are none, a word on what to do first."""
    if run is None:
        if state.view().source is None:
            layout.start_here("No comparison is open.")
        else:
            layout.notice("info", "No comparison is open. Train some methods on your table first.")
            layout.link("train", "Choose methods", primary=True)
        return None
    sharing.tell_if_shared(run)
    comparison = comparison_of(run)
    layout.notice("warning", *(f"{step_title(name)} failed: {why}" for name, why in comparison.failures.items()))
    if not run.active and run.tables[0].rows > _ROWS_TO_LOAD_AHEAD:
        _load_ahead(home_folder(), run.id, comparison.ensemble is not None, state.view().source == f"run:{run.id}")
    if run.active:
        _while_running(run.id, bool(comparison.solutions))
    elif not comparison.solutions:
        layout.notice("info", "This run ended before it found any rule set.")
        layout.link("train", "See the run", primary=True)
    elif run.status != "finished":
        remedy = " The Train page can resume it." if run.editable else ""
        layout.notice("info", f"This run was {run.status}, so its fronts are partial.{remedy}")
    return comparison if comparison.solutions else None


@st.fragment(run_every=1)
def _while_running(run_id: str, any_shown: bool) -> None:
    # The chart stays outside this fragment: redrawn on every tick, it would lose clicks.
    run = polled(run_id)
    if not run.active or (not any_shown and comparison_of(run).solutions):
        st.rerun()
    done, total = (sum(getattr(step, count) for step in run.steps) for count in ("done", "total"))
    progress = queue_line(run) if run.place else f"Still training: {done} of {total} trials."
    layout.notice("info", f"{progress} This page updates when the run ends.")


def context_of(run: Run) -> Context:
    return _context(home_folder(), run.id, comparison_of(run).ensemble is not None)


@st.cache_resource(max_entries=_TABLES_KEPT + 4, show_spinner=False)
def _context(home: Path, run_id: str, has_ensemble: bool) -> Context:
    return load_context(Store(home), run_id)


@st.cache_resource(max_entries=_TABLES_KEPT, show_spinner=False)
def _load_ahead(home: Path, run_id: str, has_ensemble: bool, with_table: bool) -> None:
    """While the user looks at the fronts, which need no rows, get ready for the pages that do."""

    def load() -> None:
        # The page that needs the rows will say what is wrong.
        with suppress(InputError):
            context = _context(home, run_id, has_ensemble)
            context.prepare()
            if with_table and isinstance(sheet := _sheet(f"run:{run_id}", ReadOptions()), StoredSheet):
                view = state.View(**vars(choices_of(sheet, context.problem.settings)), source=f"run:{run_id}")
                usual_division(_as_chosen(sheet, view)[0])

    # In this context the caches count as called by another, and so draw no spinner on whatever page is open.
    timer = threading.Timer(_SECONDS_TO_DRAW, copy_context().run, [load])
    timer.daemon = True
    add_script_run_ctx(timer).start()


def _readable(source: str | None) -> str:
    """Asked before the caches, which all visitors share."""
    if not state.can_read(source):
        raise InputError(UPLOAD_GONE if str(source).startswith("upload:") else "The run with this table is gone.")
    return str(source)


def _run(run_id: str | None, kind: str) -> Run | None:
    try:
        run = None if run_id is None else Store().run(run_id)
    except InputError as error:
        layout.notice("warning", str(error))
        return None
    return run if run is not None and run.kind == kind else None


@st.cache_resource(max_entries=16, show_spinner=False)
def _comparison(home: Path, run_id: str, version: tuple) -> Comparison:
    return load_comparison(Store(home), run_id)


@st.cache_resource(max_entries=_TABLES_KEPT, show_spinner="Reading the table...")
def _sheet(source: str, options: ReadOptions) -> AnySheet:
    kind, _, name = source.partition(":")
    if kind == "run":
        return StoredSheet(Store().table(name), Store().run(name).settings.test_rows)
    if kind == "upload":
        file_name, content = Store().upload(name)
        return load_sheet(content, name=file_name, options=options)
    # The source comes from the address, so it must never be taken for a path.
    if name not in SAMPLES:
        raise InputError(unknown_name("sample", name, SAMPLES))
    return load_sheet(name, options=options)


@st.cache_resource(max_entries=_TABLES_KEPT, show_spinner=False)
def _table(
    source: str,
    options: ReadOptions,
    target: str | None,
    task: str | None,
    kinds: Mapping[str, Any],
    roles: tuple[Any, ...],
    codes: Mapping[str, tuple[float, ...]],
) -> tuple[Table, TableSummary]:
    table = _sheet(source, options).table(target, kinds, task).with_roles(*roles)
    # Codes wait while their column is the target, or is read in another way.
    numeric = {name for name, kind in table.kinds.items() if kind == "numeric"} - {table.target}
    table = with_codes(table, {name: own for name, own in codes.items() if name in numeric})
    return table, summarize(table)


@st.cache_resource(max_entries=_TABLES_KEPT, show_spinner="Dividing the rows...", hash_funcs={Table: id})
def usual_division(table: Table) -> tuple[Basis, Table]:
    """How a comparison would divide the table by default. The table is kept too, so that no other takes its id."""
    return prepare(table, Settings())[1], table
