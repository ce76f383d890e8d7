"""Below the cards: disagreement, the rows behind a rule, diagrams, all measures, and stability."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from rulefront.analysis.disagreement import disagreement
from rulefront.analysis.stability import (
    RESAMPLE_SHARE,
    RESAMPLES,
    Recurrence,
    Refitter,
    interpretability,
    predictivity,
    simplicities,
)
from rulefront.dashboard import layout, loading, pinning
from rulefront.dashboard.rule_panels import PART_TITLES
from rulefront.metrics.structure import structure
from rulefront.rules.text_writer import premises_text
from rulefront.runs.results import load_ensemble
from rulefront.runs.store import Run, Store
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.cards import rule_lines
from rulefront.views.diagram import tree_figure
from rulefront.views.frames import details_html
from rulefront.views.markup import render
from rulefront.views.palette import method_colour
from rulefront.views.wording import counted

_MOST_ROWS_SHOWN = 1000
_MOST_RULES_SHOWN = 30


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    sections = {
        "Where they disagree": _disagreement,
        "Rows behind a rule": _rows_of_rule,
        "Tree diagram": _diagram,
        "All measures": _measures,
        "Would it come back?": _recurrence,
    }
    # Only the open tab is worked out.
    for tab, section in zip(st.tabs(list(sections), key="details", on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab, layout.errors_shown():
                section(run, pins, part)


def _disagreement(run: Run, pins: Sequence[Solution], part: str) -> None:
    if len(pins) < 2:
        return layout.notice("info", "Pin a second set to see where the two disagree.")
    rows, names = loading.run_problem(run.id).parts[part], pinning.names(pins)
    found = disagreement([solution.ruleset for solution in pins], rows)
    disputed, these = len(found.rows), f"{len(rows):,} {PART_TITLES[part].lower()} rows"
    if not disputed:
        return layout.notice("info", f"The pinned sets agree on all {these}.")
    st.markdown(f"They disagree on **{disputed:,}** of the {these} ({disputed / len(rows):.1%}).")
    body = [
        [
            name,
            *("–" if i == j else f"{share:.1%}" for j, share in enumerate(found.pair_shares[i])),
            f"{found.right_when_disputed[i]:,} of {disputed:,}",
        ]
        for i, name in enumerate(names)
    ]
    st.html(render("tables", "table", ["Share of rows decided differently", *names, "Right where they disagree"], body))
    labels = np.array(pins[0].train.classes, dtype=object)
    decisions = {
        name: labels[found.predicted[i, found.rows]] + [f" (rule {number})" for number in found.deciding[i, found.rows]]
        for i, name in enumerate(names)
    }
    _rows_table(
        run, part, found.rows, [column for s in pins for column in s.ruleset.columns], decisions, "disagreement.csv"
    )


def _rows_of_rule(run: Run, pins: Sequence[Solution], part: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        solution = _one_of(pins, pins, "rows")
        lines = {line.number: line for line in rule_lines(solution.ruleset, getattr(solution, part), solution.train)}
        labels = {n: f"{n}. {line.lead} {premises_text(line.premises)} → {line.label}" for n, line in lines.items()}
        number = st.selectbox("Rule", list(lines), format_func=labels.__getitem__, key=f"rule_{solution.id}")
    deciding = solution.ruleset.deciding_rules(loading.run_problem(run.id).parts[part].rows)
    st.markdown(f"It decides {counted(lines[number].decided, PART_TITLES[part].lower() + ' row')}.")
    _rows_table(run, part, np.flatnonzero(deciding == number), solution.ruleset.columns, {}, f"rule-{number}-rows.csv")


def _diagram(_run: Run, pins: Sequence[Solution], part: str) -> None:
    trees = [solution for solution in pins if solution.ruleset.kind == "tree"]
    if not trees:
        return layout.notice("info", "None of the pinned sets is a tree. A decision list is read from top to bottom.")
    solution = _one_of(trees, pins, "diagram")
    figure = tree_figure(solution.ruleset, getattr(solution, part))
    if figure is None:
        return layout.notice("info", "These rules do not branch as a tree does, so there is no diagram to draw.")
    with layout.panel("diagram"):
        layout.chart(figure, "diagram")
    st.caption(
        f"Read from left to right. A branch is as wide as the share of {PART_TITLES[part].lower()} rows that take it."
    )


def _measures(run: Run, pins: Sequence[Solution], part: str) -> None:
    structures = [structure(solution.ruleset, loading.run_problem(run.id).training) for solution in pins]
    simplicity = simplicities({s.id: measured.length for s, measured in zip(pins, structures, strict=True)})
    refit = st.toggle(
        "Measure stability too", help="Each set is learned again on five pairs of halves of the training rows."
    )
    scores = []
    for s in pins:
        stability = _stability(run.id, s.id, s) if refit and s.method != OWN_RULES else None
        three = {
            "Predictivity, on the test rows": predictivity(s.train, s.test),
            "Stability": stability,
            "Simplicity, among these": simplicity[s.id],
        }
        scores.append(three | {"Predictivity-stability-simplicity score": interpretability(three.values())})
    st.html(details_html(pinning.names(pins), pins, part, structures, scores))
    st.caption(f"Scores are on the {PART_TITLES[part].lower()} rows, and the measures of size on the training rows.")


def _recurrence(run: Run, pins: Sequence[Solution], _part: str) -> None:
    learned = [solution for solution in pins if solution.method != OWN_RULES]
    if not learned:
        return layout.notice("info", "Only a learned set can be learned again.")
    solution = _one_of(learned, pins, "recurrence")
    found, colour = _refits(run.id, solution.id, solution), method_colour(solution.method)
    st.caption(
        f"The method was run again with the same parameters on {RESAMPLES} random samples, each {RESAMPLE_SHARE:.0%} "
        "of the training rows. A rule comes back if it has the same class and tests, with thresholds in the same "
        "tenth of each column."
    )
    columns, rules = st.columns(2, gap="large")
    with columns:
        st.markdown("**How often each column is used again**")
        layout.bars([layout.Bar(name, share, colour, f"{share:.0%}") for name, share in found.columns.items()])
    with rules:
        st.markdown("**How often each rule comes back**")
        shares = list(enumerate(found.rules, start=1))[:_MOST_RULES_SHOWN]
        layout.bars(
            [
                layout.Bar(f"Rule {number}", share, colour, f"{share:.0%}")
                for number, share in shares
                if share is not None
            ]
        )


@st.cache_resource(max_entries=64, show_spinner="Learning the rules again...")
def _refits(run_id: str, solution_id: str, _solution: Solution) -> Recurrence:
    return _refitter(run_id, _solution).recurrence()


@st.cache_resource(max_entries=64, show_spinner="Learning the rules again...")
def _stability(run_id: str, solution_id: str, _solution: Solution) -> float:
    return _refitter(run_id, _solution).stability()


def _refitter(run_id: str, solution: Solution) -> Refitter:
    return Refitter(loading.run_problem(run_id), solution, load_ensemble(Store(), run_id))


def _one_of(choices: Sequence[Solution], pins: Sequence[Solution], key: str) -> Solution:
    names = {name: s for name, s in zip(pinning.names(pins), pins, strict=True) if s in choices}
    name = st.segmented_control(
        "Rule set", list(names), default=next(iter(names)), required=True, key=f"{key}_{list(names)}"
    )
    return names[str(name)]


def _rows_table(run: Run, part: str, rows: np.ndarray, tested: Sequence[str], extra: dict, file_name: str) -> None:
    """The table's own rows, with the true class and the tested columns first."""
    table = loading.run_table(run.id)
    numbers = loading.run_problem(run.id).row_numbers[part][rows]
    own = table.frame.iloc[numbers][list(dict.fromkeys([table.target, *tested, *table.frame]))]
    added = pd.DataFrame({"row": numbers + 1, **extra}, index=own.index)
    added.columns = [f"[{name}]" if name in own else name for name in added]
    frame = pd.concat([added, own], axis=1)
    st.dataframe(frame.head(_MOST_ROWS_SHOWN), hide_index=True, height=min(320, 38 + 35 * len(frame)), placeholder="")
    layout.download(f"Download {counted(len(frame), 'row')}", frame, file_name)
