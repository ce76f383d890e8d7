"""A benchmark's progress and results."""

from functools import partial

import streamlit as st

from rulefront.analysis.statistics import MEASURES, STUDY_MEASURES, TESTS, result_table
from rulefront.dashboard.shell import layout, loading, sharing, state
from rulefront.dashboard.widgets.run_progress import step_bar, stop_or_resume, tell_if_held_up
from rulefront.metrics.axes import COMPLEXITIES
from rulefront.runs.benchmarking import load_records, seconds_left
from rulefront.runs.store import Run, Store
from rulefront.views.benchmark_plots import spread_figure, summary_figure
from rulefront.views.benchmark_tables import (
    Records,
    bold_note,
    failure_lines,
    partial_note,
    records_csv,
    table_html,
    tables_as_text,
)
from rulefront.views.palette import NEUTRAL
from rulefront.views.wording import duration

_TEST_HELP = (
    "The folds share most of their rows, so Welch's test, which the study used, finds differences too readily. "
    "The corrected test of Nadeau and Bengio allows for that."
)
_DOWNLOADS = {"CSV": ("csv", "csv"), "Markdown": ("markdown", "md"), "LaTeX": ("latex", "tex")}


def show(run: Run) -> None:
    sharing.tell_if_shared(run)
    if run.status != "finished":
        st.fragment(_progress, run_every=2 if run.active else None)(run)
    records = load_records(Store(), run.id)
    layout.notice("warning", *failure_lines(records))
    scores, creps = (result_table(records, name, run.plan["folds"]) for name in ("balanced_accuracy", "micro_crep"))
    if scores is None or creps is None:
        return
    left, right = st.columns(2, gap="medium")
    with left, layout.panel("summary", height="stretch"):
        st.subheader("Score against CREP", anchor=False)
        st.caption("Each method's automatic picks: the mean over the tables, and each table faintly.")
        layout.chart(summary_figure(scores, creps), "summary")
    with right, layout.panel("spread", height="stretch"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Fronts across folds", anchor=False)
            choose = partial(state.looks().one, st.selectbox, label_visibility="collapsed")
            tables = {name: name for name in scores.means.index}
            dataset = choose("spread_of", "Table", tables, next(iter(tables)), width=170)
            sizes = {name: COMPLEXITIES[name] for name in ("rules", "micro_crep")}
            complexity = choose("spread_by", "Against", sizes, "rules", width=140)
        st.caption("The median front, in a band that holds the middle half of the folds.")
        layout.chart(spread_figure(records, dataset, complexity), "spread")
    _tables(records, run.plan["folds"], partial_note(run))


def _progress(shown: Run) -> None:
    run = loading.polled(shown.id)
    if (run.active, run.revision) != (shown.active, shown.revision):
        st.rerun()
    with layout.panel("progress"), layout.errors_shown():
        layout.bars([step_bar(step, run, step.name, NEUTRAL) for step in run.steps])
        tell_if_held_up(run)
        with st.container(horizontal=True, vertical_alignment="center"):
            stop_or_resume(run)
            if run.active:
                left = seconds_left(Store(), run)
                eta = (
                    "Results appear as the first folds end."
                    if left is None
                    else f"About {duration(left)} left; the results below are partial."
                )
                st.caption(f"{eta} You can close this tab.")


def _tables(records: Records, folds: int, unfinished: str) -> None:
    stem = "benchmark-partial" if unfinished else "benchmark"
    known = {name: MEASURES[name].title for name in MEASURES if any(r.get(name) is not None for r in records)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measures = state.looks().several(st.multiselect, "measures", "Measures", known, STUDY_MEASURES)
        tests = {name: name.capitalize() for name in TESTS}
        test = state.looks().one(st.segmented_control, "bold_by", "Bold by", tests, "welch", help=_TEST_HELP)
        with st.popover("Download", icon=":material/download:"):
            for label, (form, suffix) in _DOWNLOADS.items():
                layout.download(
                    f"These tables as {label}",
                    partial(tables_as_text, records, measures, folds, test, form, unfinished),
                    f"{stem}.{suffix}",
                )
            layout.download(
                "Every fold's results as CSV", partial(records_csv, records, unfinished), f"{stem}-folds.csv"
            )
    st.caption(f"{unfinished} {bold_note(test)} Scores are on the test rows, and sizes on the training rows.")
    for name in measures:
        if table := result_table(records, name, folds, test):
            with layout.panel(name):
                st.subheader(table.measure.title, anchor=False)
                st.html(table_html(table))
