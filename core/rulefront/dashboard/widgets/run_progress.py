"""A run as it goes: progress per method, the front growing, and starting, stopping, resuming and extending."""

import pandas as pd
import streamlit as st

from rulefront.dashboard.shell import layout, loading, sharing, state
from rulefront.dashboard.shell.reach import server_is_shared
from rulefront.data.table import Table
from rulefront.learners.registry import METHODS_FOR
from rulefront.reading.sheet import InputFile
from rulefront.runs.store import Run, RunStep, Store
from rulefront.runs.worker import launch
from rulefront.search.settings import MOST_TRIALS, Settings
from rulefront.service.starting import create_comparison, resume
from rulefront.views.front_plot import front_figure
from rulefront.views.palette import method_colour
from rulefront.views.wording import method_title, run_facts, step_title

# Each look redraws a chart, in the one process that serves every visitor.
_SECONDS_BETWEEN_LOOKS = 1.5 if server_is_shared() else 0.5


def start_comparison(
    table: Table, settings: Settings, model: bytes | None = None, test_file: InputFile | pd.DataFrame | None = None
) -> None:
    store = Store()
    run_id = create_comparison(store, table, settings, model=model, test_file=test_file)
    launch(store, run_id)
    state.view().open_run(run_id)
    layout.go_to("train")


def show(run: Run) -> None:
    sharing.tell_if_shared(run)
    layout.notice("warning", *loading.comparison_of(run).basis.warnings)
    if run.active:
        st.fragment(_panel, run_every=_SECONDS_BETWEEN_LOOKS)(run.id)
    else:
        _ended(run)
    if run.status == "interrupted":
        _in_case_it_starts(run.id)


@st.fragment(run_every=3)
def _in_case_it_starts(run_id: str) -> None:
    """On a busy machine a worker can be so slow to start that its run is taken for interrupted."""
    if (status := loading.polled(run_id).status) == "finished":
        layout.go_to("fronts")
    if status != "interrupted":
        st.rerun()


def step_bar(step: RunStep, run: Run, title: str, colour: str) -> layout.Bar:
    waiting = step.state == "waiting" and run.active and not step.done
    words = {"failed": "failed", "finished": "done"}.get(
        step.state, "waiting" if waiting else f"{step.done} of {step.total}"
    )
    share = 1.0 if step.state == "finished" else step.done / max(step.total, 1)
    return layout.Bar(title, share, colour, words, step.message if run.active or step.state == "failed" else "")


def stop_or_resume(run: Run) -> None:
    if not run.editable:
        return
    if run.active:
        label = "Stopping..." if run.stop_requested else "Stop"
        st.button(
            label,
            key=f"stop_{run.id}",
            icon=":material/stop:",
            disabled=run.stop_requested,
            help="What has finished is kept.",
            on_click=_stop,
            args=(run.id,),
        )
    elif run.resumable and st.button("Resume", key=f"resume_{run.id}", icon=":material/play_arrow:"):
        _go_on(run)


def tell_if_held_up(run: Run) -> None:
    if run.place:
        layout.notice("info", loading.queue_line(run))
    elif run.status in ("stopped", "interrupted"):
        layout.notice("warning", f"This run was {run.status}; what it finished is kept. {run.message}")


def _panel(run_id: str) -> None:
    run = loading.polled(run_id)
    if run.status == "finished":
        layout.go_to("fronts")
    if not run.active:
        st.rerun()
    comparison = loading.comparison_of(run)
    with layout.panel("progress"):
        steps, plot = st.columns([2, 3], gap="large")
    with steps, layout.errors_shown():
        layout.titled(run.name, run_facts(run))
        layout.bars([step_bar(step, run, step_title(step.name), method_colour(step.name)) for step in run.steps])
        tell_if_held_up(run)
        with st.container(horizontal=True):
            layout.link("fronts", "See the fronts", disabled=not comparison.solutions)
            stop_or_resume(run)
        if run.editable:
            st.caption("You can close this tab: the run goes on, and is listed under Runs.")
    with plot:
        # Drawn while still empty, so that the browser has loaded Plotly by the time the first points come.
        if not run.place:
            layout.chart(front_figure(comparison, run.settings.axes, height=420), "live_front")


def _ended(run: Run) -> None:
    """One line, and bars only for what is unfinished, so that the next run's form stays in view."""
    with layout.panel("progress"), layout.errors_shown():
        with st.container(horizontal=True, vertical_alignment="center"):
            layout.titled(f"The open run: {run.name}", run_facts(run))
            layout.link("fronts", "See the fronts", disabled=not loading.comparison_of(run).solutions)
            stop_or_resume(run)
            if run.editable:
                _extension(run)
        tell_if_held_up(run)
        if left := [step for step in run.steps if step.state != "finished"]:
            with st.expander("What is unfinished", expanded=any(step.state == "failed" for step in left)):
                layout.bars([step_bar(step, run, step_title(step.name), method_colour(step.name)) for step in left])


def _extension(run: Run) -> None:
    with st.popover("Add methods or trials", icon=":material/add:"), st.form("extend", border=False):
        others = [method for method in METHODS_FOR[run.settings.task] if method not in run.settings.methods]
        hint = None if others else "The run has them all"
        methods = st.multiselect("Methods to add", others, format_func=method_title, placeholder=hint, select_all=False)
        trials = st.number_input("Trials per method, in all", run.settings.trials, MOST_TRIALS, step=25)
        if st.form_submit_button("Go on training", type="primary"):
            _go_on(run, methods, trials)


def _stop(run_id: str) -> None:
    with layout.errors_shown():
        Store().request_stop(run_id)


def _go_on(run: Run, methods: list[str] | None = None, trials: int | None = None) -> None:
    store = Store()
    resume(store, run.id, methods or (), trials)
    launch(store, run.id)
    st.rerun()
