"""Choosing a benchmark's tables, methods and repeats."""

import streamlit as st

from rulefront.analysis.protocol import MOST_FOLDS, MOST_SEEDS, Repeats
from rulefront.dashboard.shell import layout, loading, state
from rulefront.data.table import Table
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.learners.registry import METHODS, STUDY_METHODS
from rulefront.reading.samples import SAMPLES
from rulefront.reading.sheet import read_table
from rulefront.runs.store import Store
from rulefront.runs.worker import launch
from rulefront.search.settings import MOST_TRIALS, PRESETS, Settings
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
        methods = st.pills("Methods", METHODS, selection_mode="multi", default=STUDY_METHODS, format_func=method_title)
        first, second, third = st.columns(3)
        seeds = first.number_input(
            "Seeds", 1, MOST_SEEDS, 2, help="Each seed sets another fifth of the rows aside for testing."
        )
        folds = second.number_input(
            "Folds", 2, MOST_FOLDS, 5, help="Each fold judges the trials on another part of the rest."
        )
        trials = third.number_input("Trials per method", 1, MOST_TRIALS, 30)
        preset = st.segmented_control(
            "Preset", PRESETS, default="default", required=True, format_func=str.capitalize, help=_PRESET_HELP
        )
        stability = st.toggle("Measure stability too", help="It takes ten more fits for each pick.")
        st.caption(
            f"That makes {counted(len(tables) * seeds * folds, 'comparison')}. The study used 10 seeds, 10 folds and "
            "100 trials."
        )
        if st.button(
            "Start the benchmark", type="primary", icon=":material/play_arrow:", disabled=not (tables and methods)
        ):
            store, settings = Store(), Settings(methods=tuple(methods), trials=trials, preset=str(preset))
            state.view().benchmark = run_id = create_benchmark(
                store, tables, settings, Repeats(seeds, folds, stability)
            )
            launch(store, run_id)
            st.rerun()


def _tables() -> list[Table]:
    tables, own = [], None
    with layout.errors_shown():
        own = loading.current_table()
    if own is not None:
        if st.checkbox("The table that is open", True):
            tables.append(own)
        layout.titled(own.name, f'{counted(len(own.frame), "row")}; target "{own.target}"')
    titles = {name: sample.title for name, sample in SAMPLES.items()}
    samples = st.pills(
        "Samples",
        list(titles),
        selection_mode="multi",
        default=[] if own else ["german", "heart"],
        format_func=titles.__getitem__,
    )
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
    return read_table(source, name=name)
