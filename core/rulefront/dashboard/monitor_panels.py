"""A newer file against a pinned set's training rows."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets.row_tables import one_of
from rulefront.model.column_shifts import ColumnShift, ShareShift, unseen_notice
from rulefront.model.monitoring import Monitoring
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import rule_premises_text
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.service.scoring import monitor_file
from rulefront.views.shift_plot import shift_figure

_SHARES = {
    title: st.column_config.NumberColumn(format="%.1f%%") for title in ("In training", "Now", "Gaps before", "Gaps now")
}


def show(run: Run, pins: Sequence[Solution]) -> None:
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left:
        upload = st.file_uploader("A file of newer cases. If it has the target column, the score is checked too.")
    with right:
        solution = one_of(pins, pins, "monitored")
    if upload is None:
        return
    rules = loading.context_of(run).described(solution).ruleset
    with st.spinner("Comparing..."):
        found = monitor_file(rules, state.view().second_file(upload))
    layout.notice("warning" if found.alert else "info", found.verdict, *found.alerts)
    _headline(found)
    _columns(found)
    _rules(found, rules)
    layout.notice("info", *found.notices)


def _headline(found: Monitoring) -> None:
    changed = sum(column.alert for column in found.columns)
    tiles = {"columns have changed": f"{changed} of {len(found.columns)}"}
    if flagged := found.flagged:
        tiles[f'flagged as "{flagged.name}", against {flagged.before:.1%} in training'] = f"{flagged.now:.1%}"
    for check in filter(None, (found.mean_amount, found.score)):
        tiles |= check.figures
    layout.tiles(tiles)


def _columns(found: Monitoring) -> None:
    if not found.columns:
        return
    with layout.panel("columns"):
        st.subheader("The columns", anchor=False)
        table, plot = st.columns([4, 3], gap="medium")
        with table:
            _table([_column_row(column) for column in found.columns])
        with plot:
            by_name = {column.name: column for column in found.columns}
            chosen = by_name[st.selectbox("Look at", list(by_name))]
            layout.chart(shift_figure(chosen), "shift")
        layout.notice("info", *(unseen_notice(column) for column in found.columns if column.new_values))
        st.caption(
            "PSI, the population stability index, is 0 if a column's values are spread as they were in training. "
            "Above 0.1 it is worth a look, and above 0.25 it is large. Few rows give a high PSI by chance, so a column "
            "counts as changed only if chance cannot explain it. New values are unseen categories, or numbers outside "
            "the training range."
        )


def _column_row(column: ColumnShift) -> dict[str, object]:
    return {
        "Column": column.name,
        "Status": _status(column.alert),
        "In the rules": "yes" if column.tested else "no",
        "PSI": column.psi,
        "Gaps before": 100 * column.gaps_before,
        "Gaps now": 100 * column.gaps_now,
        "New values": column.new_rows,
    }


def _rules(found: Monitoring, rules: RuleSet) -> None:
    if not found.decisions:
        return _rules_with_outcomes(found, rules)
    texts = {f"rule {n}": rule_premises_text(rule) or "otherwise" for n, rule in enumerate(rules.rules, start=1)}
    with layout.panel("shares"):
        st.subheader("The decisions and the rules", anchor=False)
        _table([{"Decision": share.name, **_share_row(share)} for share in found.decisions])
        _table([{"Rule": s.name, **_share_row(s), "If": texts.get(s.name, "no rule covers it")} for s in found.rules])
        st.caption(f"The share of the rows that get each decision, and that each rule {rules.way.words.acts_on}.")


def _rules_with_outcomes(found: Monitoring, rules: RuleSet) -> None:
    """Where the decisions have no shares of their own, each rule shows what it gives."""
    rows: list[dict[str, object]] = []
    for share in found.rules:
        index = int(share.name.removeprefix("rule ")) - 1
        text = rules.way.opening(index) if index >= 0 else "no rule covers it"
        rows.append({"Rule": share.name, **_share_row(share), "Amount": rules.way.outcome_text(index), "When": text})
    with layout.panel("shares"):
        st.subheader("The rules", anchor=False)
        _table(rows)
        st.caption(f"The share of the rows that each rule {rules.way.words.acts_on}.")


def _share_row(share: ShareShift) -> dict[str, object]:
    return {"Status": _status(share.alert), "In training": 100 * share.before, "Now": 100 * share.now}


def _status(alert: bool) -> str:
    return "⚠ changed" if alert else "steady"


def _table(rows: list[dict[str, object]]) -> None:
    formats = _SHARES | {"PSI": st.column_config.NumberColumn(format="%.2f")}
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=formats)
