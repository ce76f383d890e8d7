"""The report, the exports and the saved run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets.run_saving import all_columns_wanted, save_button
from rulefront.errors import InputError
from rulefront.export.formats import DIALECTS, FORMATS, export_rules
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.service.exporting import file_name
from rulefront.service.opening import run_report
from rulefront.views.frames import rules_frame
from rulefront.views.wording import limits_line, pin_names, size_line


def report_panel(run: Run, comparison: Comparison, pins: Sequence[Solution]) -> None:
    with layout.panel("report"):
        st.subheader("The report", anchor=False)
        st.caption(
            "One HTML page that works offline and prints well: the data, settings and fronts, the pinned sets side "
            "by side, their differences, the groups that were kept out, your notes, and CREP in plain words. It "
            "holds no single row."
        )
        key = f"notes_{run.id}"
        st.text_area(
            "Your notes for the reader",
            run.notes,
            height=180,
            key=key,
            on_change=lambda: _keep_notes(run.id, st.session_state[key]),
            placeholder="Which set you recommend, and why.",
            disabled=not run.editable,
        )
        whole = replace(comparison, context=loading.context_of(run))

        view = state.view()
        if narrowing := limits_line(view.limits):
            layout.notice("info", f"The report keeps the filters of the Fronts page. {narrowing}")

        def made() -> str:
            # Read afresh: the click that asks for the report is often what submits the notes.
            return run_report(Store().run(run.id), whole, pins, view.limits, view.alpha)

        layout.download("Download the report", made, "report.html", type="primary")
    with layout.panel("run_file"):
        st.subheader("The whole run", anchor=False)
        st.caption(
            "One file with every rule set, your pins and notes, and the table itself. Open it from the Runs page of "
            "another installation."
        )
        save_button("Save the run", run, all_columns_wanted("report_all_columns"), "save_run")


def exports_panel(run: Run, pins: Sequence[Solution]) -> None:
    with layout.panel("exports"):
        st.subheader("The pinned rules, for use elsewhere", anchor=False)
        st.caption(
            "Each format decides every row as the rules do here. Rule text and JSON can also be used to decide and "
            "monitor files on the command line. Per-rule figures are on the training rows."
        )
        with st.container(horizontal=True):
            dialect = st.selectbox(
                "SQL for",
                [None, *DIALECTS],
                format_func=lambda name: DIALECTS[name].title if name else "SQLite and DuckDB",
                placeholder="SQLite and DuckDB",
                key="sql_dialect",
                persist_state="session",
            )
            table = st.text_input(
                "Table that it reads", placeholder="data, or schema.table", key="sql_table", persist_state="session"
            )
        sql = {"dialect": dialect, "table": table.strip() or "data"}
        if not pins:
            layout.link("fronts", "Pin a set first")
        for name, solution in zip(pin_names(pins), pins, strict=True):
            layout.titled(name, size_line(solution.train))
            with st.container(horizontal=True, gap="xsmall"):
                refusals = [refusal for form in FORMATS if (refusal := _export_button(run, solution, form, sql))]
                figures = file_name(run, solution, ".csv")
                layout.download("Per-rule CSV", rules_frame(solution, "train"), figures, key=f"{solution.id}.csv")
            layout.notice("warning", *refusals)


def _keep_notes(run_id: str, notes: str) -> None:
    with layout.errors_shown():
        Store().set_notes(run_id, notes)


def _export_button(run: Run, solution: Solution, form: str, sql: dict[str, Any]) -> str | None:
    """Returns the reason, if the format cannot hold these rules."""
    try:
        content = _exported(run.id, solution.id, form, sql if form == "sql" else {}, run, solution)
    except InputError as error:
        return str(error)
    suffix = FORMATS[form].suffix
    layout.download(FORMATS[form].title, lambda: content, file_name(run, solution, suffix), key=solution.id + suffix)
    return None


@st.cache_resource(max_entries=96, show_spinner=False)
def _exported(
    run_id: str, solution_id: str, form: str, options: dict[str, Any], _run: Run, _solution: Solution
) -> str | bytes:
    rules = loading.context_of(_run).described(_solution).ruleset
    return export_rules(rules, form, metrics=_solution.train, **options)
