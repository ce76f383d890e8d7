"""Moving a pinned set's cut-off, and keeping the result as a set of its own."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from rulefront.analysis.operating_points import points_of
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.widgets.row_tables import class_of_interest, one_of
from rulefront.metrics.costs import position_of
from rulefront.metrics.limits import Limits
from rulefront.metrics.rates import Rates
from rulefront.runs.store import Run
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.operating_plot import breaks, operating_figure, operating_html
from rulefront.views.wording import method_title, percent, pin_names


def show(run: Run, pins: Sequence[Solution], _part: str) -> None:
    context, axes, folds = loading.context_of(run), run.settings.axes_for_any_set, run.settings.design.folds
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        solution = one_of(pins, pins, "cutoff")
        positive = class_of_interest(run, solution.train)
    points = points_of(solution.ruleset, context, positive)
    if len(points) < 2:
        return layout.notice("info", "This set finds all rows equally risky, so it has no cut-off to move.")
    judged = solution.train if folds else solution.validation
    at, goal = position_of(positive, judged.classes), run.settings.goal
    # The limits concern one class, and say nothing of flagging another.
    limits = goal if goal and at == context.problem.positive else Limits()
    now = Rates.of(judged, at).flagged.value or 0
    steps = {step: f"Step {step + 1} flags {percent(point.flagged)}" for step, point in enumerate(points)}
    start = int(np.argmin([abs(point.flagged - now) for point in points]))
    chosen = state.looks().one(st.select_slider, f"cutoff_{solution.id}_{at}", "Cut-off: strict ↔ wide", steps, start)
    point = points[chosen]
    figures = {"Flagged": point.flagged, "Caught": point.recall, "Precision": point.precision}
    money = {} if point.cost is None else {axes.title: axes.format(point.cost)}
    layout.tiles({title: percent(share) for title, share in figures.items()} | money)
    if limits.score and breaks(point, limits):
        layout.notice("warning", f"This point does not keep the run's limits: {limits.brief}.")
    elif limits.score:
        layout.notice("info", f"On these rows, this point keeps the run's limits: {limits.brief}.")
    plot, table = st.columns([2, 3], gap="medium")
    with plot, layout.panel("cutoff"):
        layout.chart(operating_figure(points, chosen, axes, limits), "cutoff_plot")
    table.html(operating_html(points, chosen, solution.ruleset, axes))
    if same := [name for name, pin in zip(pin_names(pins), pins, strict=True) if pin.ruleset == point.ruleset]:
        layout.notice("info", f"This point is pinned as {same[0]}.")
    elif st.button("Save this point as a set", icon=":material/keep:", disabled=not run.editable):
        source = (
            solution.params.get("name", "Your rules") if solution.method == OWN_RULES else method_title(solution.method)
        )
        saved = context.own_solution(point.ruleset, f"{source}, flagging {percent(point.flagged)}")
        pinning.save_and_pin(run, saved, keep=solution.id)
        st.rerun()
    rows = "training rows, which flatter the rules a little" if folds else "validation rows"
    st.caption(f"These figures are on the {rows}. A saved point is pinned, and its card has the test figures.")
