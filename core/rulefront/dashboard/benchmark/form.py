"""Choosing a benchmark's tables, methods and repeats."""

import streamlit as st

from rulefront.analysis.protocol import Repeats
from rulefront.analysis.scope import require, why_not
from rulefront.dashboard.shell import layout, loading, state
from rulefront.data.table import Table
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.learners.registry import METHODS, STUDY_METHODS
from rulefront.reading.samples import SAMPLES
from rulefront.reading.sheet import read_table
from rulefront.runs.store import Store
from rulefront.runs.worker import launch
from rulefront.search.settings import PRESETS, Settings
from rulefront.service.starting import create_benchmark
from rulefront.views.wording import method_title

_PRESET_HELP = (
    "The default preset weights the classes equally, keeps categories whole and simplifies. The paper preset follows "
    "Onishi et al. (2024): their search spaces, one-hot categories, no weights and no simplifying."
)


def show() -> None:
    left, right = st.columns(2, gap="medium")
    with left, layout.panel("benchmark_tables", height="stretch"):
        st.subheader("Tables", anchor=False)
        tables = _tables()
    with right, layout.panel("benchmark_plan", height="stretch"):
        st.subheader("Methods and repeats", anchor=False)
        with layout.errors_shown():
            _plan(tables)


def _plan(tables: list[Table]) -> None:
    answers = state.benchmarking()
    methods = answers.several(st.pills, "methods", "Methods", {m: method_title(m) for m in METHODS}, STUDY_METHODS)
    with st.container(horizontal=True):
        help = "Each seed sets another fifth of the rows aside for testing."
        seeds = answers.number("seeds", "Seeds", 2, True, help=help)
        help = "Each fold judges the trials on another part of the rest."
        folds = answers.number("folds", "Folds", 5, True, help=help)
        trials = answers.number("trials", "Trials per method", 30, True)
    presets = {name: name.capitalize() for name in PRESETS}
    preset = answers.one(st.segmented_control, "preset", "Preset", presets, "default", help=_PRESET_HELP)
    help = "It takes ten more fits for each pick."
    stability = answers.switch(st.toggle, "stability", "Measure stability too", False, help=help)
    starting = st.button(
        "Start the benchmark", type="primary", icon=":material/play_arrow:", disabled=not (tables and methods)
    )
    if None in (seeds, folds, trials):
        raise InputError("The seeds, folds and trials each need a number.")
    repeats = Repeats(seeds, folds, stability)
    st.caption(
        f"That makes {counted(len(tables) * seeds * folds, 'comparison')}. The study used 10 seeds, 10 folds and "
        "100 trials."
    )
    if starting:
        store, settings = Store(), Settings(methods=tuple(methods), trials=trials, preset=preset)
        state.view().benchmark = run_id = create_benchmark(store, tables, settings, repeats)
        launch(store, run_id)
        st.rerun()


def _tables() -> list[Table]:
    tables, own, answers = [], None, state.benchmarking()
    with layout.errors_shown():
        own = loading.current_table()
    if own is not None and (reason := why_not("benchmark", own.task)):
        layout.notice("info", f'The open table, "{own.name}", is left out. {reason}')
        own = None
    if own is not None:
        if answers.switch(st.checkbox, "open_table", "The table that is open", True):
            tables.append(own)
        layout.titled(own.name, f'{counted(len(own.frame), "row")}; target "{own.target}"')
        if state.view().goal:
            st.caption("A benchmark tells the classes apart. The Train page's goal and constraints do not apply here.")
    titles = {name: sample.title for name, sample in SAMPLES.items() if not why_not("benchmark", sample.task)}
    samples = answers.several(st.pills, "samples", "Samples", titles, [] if own else ["german", "heart"])
    tables += [_read(name, name) for name in samples]
    for file in st.file_uploader("More tables, each with its target in the last column", accept_multiple_files=True):
        try:
            tables.append(_read(file.getvalue(), file.name))
        except InputError as error:
            layout.notice("error", f"{file.name}: {error}")
        else:
            layout.notice("info", *(f"{file.name}: {notice}" for notice in tables[-1].notices))
    return tables


@st.cache_resource(max_entries=32, show_spinner=False)
def _read(source: str | bytes, name: str) -> Table:
    table = read_table(source, name=name)
    require("benchmark", table.task)
    return table
