"""A set's operating points, as curves and as a table."""

from collections.abc import Sequence

import plotly.graph_objects as go

from rulefront.analysis.operating_points import OperatingPoint
from rulefront.metrics.axes import Axes
from rulefront.metrics.limits import Limits
from rulefront.rules.ruleset import RuleSet
from rulefront.views.front_plot import GRID, PLAIN_LAYOUT
from rulefront.views.markup import render
from rulefront.views.palette import NEUTRAL, class_colour
from rulefront.views.wording import percent

_ROWS_AROUND = 12


def operating_figure(points: Sequence[OperatingPoint], chosen: int, axes: Axes, limits: Limits) -> go.Figure:
    flagged = [point.flagged for point in points]
    curves = {"Share caught": "recall", "Precision": "precision"} | (
        {axes.title: "cost"} if points[0].cost is not None else {}
    )
    figure = go.Figure(layout=PLAIN_LAYOUT | {"height": 360, "hovermode": "x unified"})
    for number, (title, name) in enumerate(curves.items()):
        costly = name == "cost"
        figure.add_scatter(
            x=flagged,
            y=[getattr(point, name) for point in points],
            name=title,
            yaxis="y2" if costly else "y",
            mode="lines+markers",
            line={"color": class_colour(number), "dash": ("solid", "dash", "dot")[number]},
            marker={"size": [14 if place == chosen else 5 for place in range(len(points))], "opacity": 1},
            hovertemplate="%{y:,.4~g}" if costly else "%{y:.1%}",
        )
    figure.add_vline(flagged[chosen], line={"color": NEUTRAL, "width": 1.5}, layer="below")
    bound = {"line": {"color": NEUTRAL, "width": 1, "dash": "dash"}, "layer": "below"}
    if limits.max_flagged < 1:
        figure.add_vline(limits.max_flagged, annotation={"text": "budget"}, annotation_position="top right", **bound)
    for name, floor in (("least caught", limits.min_recall), ("least precision", limits.min_precision)):
        if floor:
            figure.add_hline(floor, annotation={"text": name}, annotation_position="bottom left", **bound)
    share = {"tickformat": ".0%", "gridcolor": GRID, "range": [0, 1.03], "zeroline": False}
    money = {"title": axes.title, "overlaying": "y", "side": "right", "showgrid": False, "rangemode": "tozero"}
    return figure.update_layout(
        xaxis=share | {"title": "Share of rows flagged", "hoverformat": ".1%"},
        yaxis=share,
        yaxis2=money | {"tickmode": "auto", "automargin": True},
    )


def breaks(point: OperatingPoint, limits: Limits) -> bool:
    """On the rows at hand, without a margin."""
    flagged, recall, precision = ((share or 0.0, 1) for share in (point.flagged, point.recall, point.precision))
    return bool(limits.score and limits.shortfalls(flagged, recall, precision, 0, 0))


def step_text(point: OperatingPoint, ruleset: RuleSet) -> str:
    """What is flagged at this point, besides all that the stricter ones flag."""
    if ruleset.way.reads_all:
        points = bool(ruleset.sums and ruleset.sums.is_single_card)
        return f"{'Points' if points else 'Score'} for the class of {point.risk:.4g} or more"
    openings = (f"Rule {n}: {ruleset.way.opening(n - 1)}" if n else "Rows that no rule covers" for n in point.rules)
    return "; ".join(openings)


def operating_html(points: Sequence[OperatingPoint], chosen: int, ruleset: RuleSet, axes: Axes) -> str:
    """The points around the chosen one, which is in bold. Each row's figures are of flagging down to it."""
    by_rule, costly = not ruleset.way.reads_all, points[0].cost is not None
    start = max(min(chosen - _ROWS_AROUND // 2, len(points) - _ROWS_AROUND), 0)
    head = ["Flag down to", *["Its risk"] * by_rule, "Flagged", "Caught", "Precision", *[axes.title] * costly]
    body = [
        [
            step_text(point, ruleset),
            *[percent(point.risk)] * by_rule,
            *map(percent, (point.flagged, point.recall, point.precision)),
            *[axes.format(point.cost or 0)] * costly,
        ]
        for point in points[start : start + _ROWS_AROUND]
    ]
    return render("tables", "table", head, body, bold={(chosen - start, column) for column in range(len(head))})
