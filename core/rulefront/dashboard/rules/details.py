"""The tabs below the cards."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from rulefront.analysis.scope import Topic, why_not
from rulefront.analysis.stability import (
    RESAMPLE_SHARE,
    RESAMPLES,
    Recurrence,
    Refitter,
    interpretability,
    predictivity,
    simplicities,
)
from rulefront.dashboard.rules import (
    alternatives,
    calibration,
    cutoff,
    diagnostics,
    differences,
    groups,
    overlap,
    predicted,
)
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets.row_tables import one_of, rows_table
from rulefront.data.wording import counted
from rulefront.metrics.structure import structure
from rulefront.runs.store import Run
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.diagram import tree_figure
from rulefront.views.frames import details_html
from rulefront.views.palette import method_colour
from rulefront.views.predicted_plot import PREDICTED_TITLE
from rulefront.views.rule_lines import rule_lines
from rulefront.views.wording import PART_TITLES, pin_names
from rulefront.views.words.results import RESULT_WORDS

_MOST_RULES_SHOWN = 30
_TOPICS: dict[str, Topic] = {"Sensitivity": "class of interest", "Cut-off": "cutoff", "Calibration": "calibration"}


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    task = run.settings.axes.task
    sections = {
        PREDICTED_TITLE: predicted.show,
        "Differences": differences.show,
        alternatives.TITLE: alternatives.show,
        "Sensitivity": diagnostics.show,
        "Cut-off": cutoff.show,
        "Groups": groups.show,
        "Calibration": calibration.show,
        "Rows behind a rule": _rows_of_rule,
        "Overlap": overlap.show,
        "Tree diagram": _diagram,
        "All measures": _measures,
        "Would it come back?": _recurrence,
    }
    # Amounts are set against the true ones where probabilities would be.
    apart = [title for title, topic in _TOPICS.items() if why_not(topic, task)]
    apart += [] if why_not("calibration", task) else [PREDICTED_TITLE]
    sections = {title: section for title, section in sections.items() if title not in apart}
    with state.looks().tabs("details", sections) as section, layout.errors_shown():
        section(run, pins, part)


def _rows_of_rule(run: Run, pins: Sequence[Solution], part: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        solution = one_of(pins, pins, "rows")
        lines = {line.number: line for line in rule_lines(solution.ruleset, getattr(solution, part), solution.train)}
        labels = {n: f"{n}. {line.opening} → {line.outcome}" for n, line in lines.items()}
        number = state.looks().one(st.selectbox, "rule", "Rule", labels, next(iter(lines)))
    ruleset, rows = solution.ruleset, loading.context_of(run).problem.parts[part].rows
    behind = ruleset.way.rows_behind(number, rows)
    how_many = counted(int(behind.sum()), PART_TITLES[part].lower() + " row")
    st.markdown(f"It {ruleset.way.words.acts_on} {how_many}.")
    rows_table(run, part, np.flatnonzero(behind), ruleset.columns, {}, f"rule-{number}-rows.csv")


def _diagram(_run: Run, pins: Sequence[Solution], part: str) -> None:
    trees = [solution for solution in pins if solution.ruleset.kind == "tree"]
    if not trees:
        return layout.notice("info", "None of the pinned sets is a tree, so there is no diagram to draw.")
    solution = one_of(trees, pins, "diagram")
    figure = tree_figure(solution.ruleset, getattr(solution, part))
    if figure is None:
        return layout.notice("info", "These rules do not branch as a tree does, so there is no diagram to draw.")
    with layout.panel("diagram"):
        layout.chart(figure, "diagram")
    st.caption(
        f"Read from left to right. A branch is as wide as the share of {PART_TITLES[part].lower()} rows that take it."
        + RESULT_WORDS[solution.ruleset.task].leaves_note
    )


def _measures(run: Run, pins: Sequence[Solution], part: str) -> None:
    structures = [structure(solution.ruleset, loading.context_of(run).problem.training) for solution in pins]
    simplicity = simplicities({s.id: measured.length for s, measured in zip(pins, structures, strict=True)})
    help = "Each set is learned again on five pairs of halves of the training rows."
    refit = state.looks().switch(st.toggle, "stability", "Measure stability too", False, help=help)
    scores = []
    for s in pins:
        stability = _stability(run.id, s.id, _refitter(run, s)) if refit and s.method != OWN_RULES else None
        three = {
            "Predictivity, on the test rows": predictivity(s.train, s.test),
            "Stability": stability,
            "Simplicity, among these": simplicity[s.id],
        }
        scores.append(three | {"Predictivity-stability-simplicity score": interpretability(three.values())})
    st.html(details_html(pin_names(pins), pins, part, structures, scores, run.settings.axes))
    st.caption(f"Scores are on the {PART_TITLES[part].lower()} rows. Sizes are always on the training rows.")


def _recurrence(run: Run, pins: Sequence[Solution], _part: str) -> None:
    learned = [solution for solution in pins if solution.method != OWN_RULES]
    if not learned:
        return layout.notice("info", "Only a learned set can be learned again.")
    solution = one_of(learned, pins, "recurrence")
    found, colour = _refits(run.id, solution.id, _refitter(run, solution)), method_colour(solution.method)
    st.caption(
        f"The method was run again with the same parameters on {RESAMPLES} random samples, each {RESAMPLE_SHARE:.0%} "
        f"of the training rows. A rule comes back if it has {RESULT_WORDS[solution.ruleset.task].comes_back}, with "
        "thresholds in the same tenth of each column."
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
def _refits(run_id: str, solution_id: str, _refitter: Refitter) -> Recurrence:
    return _refitter.recurrence()


@st.cache_resource(max_entries=64, show_spinner="Learning the rules again...")
def _stability(run_id: str, solution_id: str, _refitter: Refitter) -> float:
    return _refitter.stability()


def _refitter(run: Run, solution: Solution) -> Refitter:
    context = loading.context_of(run)
    return Refitter(context.problem, solution, context.ensemble)
