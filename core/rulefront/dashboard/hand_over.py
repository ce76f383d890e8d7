"""The report, the exports and the saved run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rulefront.dashboard.shell import fields, layout, loading, state
from rulefront.dashboard.shell.draft import current_draft, in_step
from rulefront.dashboard.shell.lens import lens_on
from rulefront.dashboard.widgets.run_saving import all_columns_wanted, save_button
from rulefront.errors import InputError
from rulefront.export.formats import DIALECTS, FORMATS, export_rules
from rulefront.metrics.limits import Limits
from rulefront.runs.store import Run
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.service.exporting import file_name
from rulefront.service.opening import run_report
from rulefront.views.frames import rules_frame
from rulefront.views.wording import pin_names, size_line


def report_panel(run: Run, comparison: Comparison, pins: Sequence[Solution]) -> None:
    with layout.panel("report"):
        st.subheader("The report", anchor=False)
        st.caption(
            "One HTML page that works offline and prints well: the data, settings and fronts, the pinned sets side "
            "by side, their differences, the groups that were kept out, your notes, and CREP in plain words. It "
            "holds no single row."
        )
        notes = in_step(current_draft(run, "notes"))
        st.text_area(
            "Your notes for the reader",
            notes.text,
            height=180,
            placeholder="Which set you recommend, and why.",
            disabled=not run.editable,
            **fields.watch("notes", notes.text, notes.write),
        )
        chosen = lens_on(comparison)
        if chosen.filters:
            layout.notice("info", f"The report keeps the filters of the Fronts page. {chosen.filters}")

        def made() -> str:
            if not chosen.comparison.solutions:
                raise InputError("The filters let no rule set through. Clear them on the Fronts page.")
            shown = replace(chosen.comparison, context=loading.context_of(run))
            noted = replace(run, notes=notes.text if run.editable else run.notes)
            return run_report(noted, shown, pins, Limits(), chosen.alpha, chosen=chosen.axes, remark=chosen.filters)

        layout.download_as_typed("Download the report", made, "report.html", type="primary")
    with layout.panel("run_file"):
        st.subheader("The whole run", anchor=False)
        st.caption(
            "One file with every rule set, your pins, notes and Workshop draft, and the table itself. Open it from "
            "the Runs page of another installation."
        )
        save_button("Save the run", run, all_columns_wanted("report_all_columns"), "save_run", beside_notes=True)


def exports_panel(run: Run, pins: Sequence[Solution]) -> None:
    with layout.panel("exports"):
        st.subheader("The pinned rules, for use elsewhere", anchor=False)
        st.caption(
            "Each format decides every row as the rules do here. Rule text and JSON can also be used to decide and "
            "monitor files on the command line. Per-rule figures are on the training rows."
        )
        with st.container(horizontal=True):
            titles = {None: "SQLite and DuckDB"} | {name: DIALECTS[name].title for name in DIALECTS}
            dialect = state.looks().one(st.selectbox, "sql", "SQL for", titles, None)
            hint = "data, or schema.table"
            table = state.looks().text(st.text_input, "sql_table", "Table that it reads", placeholder=hint)
        sql = {"dialect": dialect, "table": table.strip() or "data"}
        if not pins:
            layout.link("fronts", "Pin a set first")
        for name, solution in zip(pin_names(pins), pins, strict=True):
            layout.titled(name, size_line(solution.train))
            with st.container(horizontal=True, gap="xsmall"):
                for form, each in FORMATS.items():
                    made, file = partial(_exported, run, solution, form, sql), file_name(run, solution, each.suffix)
                    layout.download_as_typed(each.title, made, file, key=solution.id + each.suffix)
                figures = file_name(run, solution, ".csv")
                layout.download_as_typed(
                    "Per-rule CSV", rules_frame(solution, "train"), figures, key=f"{solution.id}.csv"
                )


def monitoring_panel() -> None:
    with layout.panel("monitoring"):
        st.subheader("Once the rules are in use", anchor=False)
        st.caption("Hold newer cases against the training rows, and see whether the rules still hold.")
        layout.link("monitor", "Monitor newer cases")


def _exported(run: Run, solution: Solution, form: str, sql: dict[str, Any]) -> str | bytes:
    rules = loading.context_of(run).described(solution).ruleset
    return export_rules(rules, form, metrics=solution.train, **sql)
