"""The plots of the Robustness page, but for the decision regions."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from rulefront.analysis.abstention import Answering
from rulefront.analysis.coverage_space import CoveragePaths, CoveragePoint
from rulefront.analysis.robustness import Curve
from rulefront.metrics.axes import COST, Axes
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.front_plot import GRID, PLAIN_LAYOUT
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, class_colour, faded, method_colour, method_marker
from rulefront.views.wording import pin_names

# Two pins of one method share a colour, and an edited set often runs along the one that it came from.
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_MOST_PATHS = 10


def blanking_figure(pins: Sequence[Solution], curves: Sequence[Curve | None], axes: Axes) -> go.Figure:
    """A line for each set, in a band from its worst mask to its best. Up is better."""
    bands, lines = [], []
    for style, curve in zip(line_styles(pins), curves, strict=True):
        if curve is not None:
            outline = {"x": curve.shares + curve.shares[::-1], "y": curve.high + curve.low[::-1], "mode": "none"}
            fill = faded(style["line"]["color"], 0.12)
            bands.append(go.Scatter(outline, fill="toself", fillcolor=fill, hoverinfo="skip", showlegend=False))
            lines.append(go.Scatter(style, x=curve.shares, y=curve.mean))
    ticks = {COST: ",~g", "r2": ".3~f"}.get(axes.score, ".1~%")
    up = {"title": axes.title, "tickformat": ticks, "autorange": "reversed" if axes.lower_is_better else True}
    across = {"title": "Share of values blanked", "tickformat": ".0%"}
    return line_figure([*bands, *lines], across, up, 430).update_layout(hovermode="x unified")


def abstention_figure(pins: Sequence[Solution], curves: Sequence[Sequence[Answering]]) -> go.Figure:
    traces = [
        go.Scatter(
            style,
            x=[point.answered for point in curve],
            y=[point.accuracy for point in curve],
            text=[f"floor {point.floor:.0%}" if pin.ruleset.way.can_abstain else "cannot abstain" for point in curve],
            hovertemplate="%{text}: answers %{x:.1%}, and is right on %{y:.1%} of those",
        )
        for pin, style, curve in zip(pins, line_styles(pins), curves, strict=True)
    ]
    across = {"title": "Share of rows answered", "tickformat": ".0%", "range": [0, 1.03]}
    return line_figure(traces, across, {"title": "Accuracy on the rows answered", "tickformat": ".1~%"}, 430)


def coverage_figure(paths: CoveragePaths, positive: str) -> go.Figure:
    """The rules that match most rows of the class are drawn."""
    everyone = paths.everyone

    def trace(name: str, steps: Sequence[CoveragePoint], **style: Any) -> go.Scatter:
        return go.Scatter(
            name=name,
            x=[step.negatives for step in steps],
            y=[step.positives for step in steps],
            text=[plot_text(step.added) for step in steps],
            hovertemplate="%{text}<br>%{y:,} of the class, %{x:,} others",
            cliponaxis=False,
            **{"mode": "lines+markers"} | style,
        )

    widest = sorted(sorted(paths.rules, key=lambda number: -paths.rules[number][-1].positives)[:_MOST_PATHS])
    traces = [trace("Together", paths.union, line={"color": faded(NEUTRAL, 0.55), "width": 6})] * (len(widest) > 1)
    for place, number in enumerate(widest):
        steps, colour = paths.rules[number], class_colour(place + 2)
        marker = {"size": [0, *[7] * (len(steps) - 2), 13], "opacity": 1, "line": {"width": 0}}
        traces.append(trace(f"Rule {number}", steps, line={"color": colour, "width": 2}, marker=marker))
    star = {"symbol": "star", "size": 17, "color": "#e69f00"}
    traces.append(trace("The whole set", [paths.decided], mode="markers", marker=star))
    across = _count_axis("Other rows matched", everyone.negatives)
    up = _count_axis(f"“{plot_text(positive)}” rows matched", everyone.positives)
    chance = {"color": NEUTRAL, "dash": "dot", "width": 1}
    figure = line_figure([trace for trace in traces if len(trace.x)], across, up, 400)
    return figure.add_shape(type="line", x0=0, y0=0, x1=everyone.negatives, y1=everyone.positives, line=chance)


def _count_axis(title: str, most: int) -> dict[str, Any]:
    return {"title": title, "range": [-0.03 * most, 1.03 * most], "dtick": 1 if most < 8 else None}


def line_styles(pins: Sequence[Solution]) -> list[dict[str, Any]]:
    styles = []
    for place, (name, pin) in enumerate(zip(pin_names(pins, plot_text), pins, strict=True)):
        dash = _DASHES[sum(other.method == pin.method for other in pins[:place]) + (pin.method == OWN_RULES)]
        line = {"color": method_colour(pin.method), "width": 3, "dash": dash}
        marker = {"symbol": method_marker(pin.method), "size": 10}
        styles.append({"name": name, "mode": "lines+markers", "line": line, "marker": marker})
    return styles


def line_figure(traces: list[go.Scatter], across: dict[str, Any], up: dict[str, Any], height: int) -> go.Figure:
    grid = {"gridcolor": GRID, "showgrid": True, "zeroline": False, "tickfont": {"size": 13}}
    return go.Figure(traces, PLAIN_LAYOUT | {"height": height, "xaxis": across | grid, "yaxis": up | grid})
