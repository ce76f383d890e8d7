"""A benchmark's plots: score against CREP, and how far the fronts move between folds."""

from typing import Any

import plotly.graph_objects as go

from rulefront.analysis.statistics import ResultTable, front_spread
from rulefront.metrics.axes import COMPLEXITIES
from rulefront.views.benchmark_tables import Records
from rulefront.views.front_plot import GRID, PLAIN_LAYOUT, log_axis
from rulefront.views.markup import plot_text
from rulefront.views.palette import faded, method_colour, method_marker
from rulefront.views.wording import method_title

_LEAST_COMPLEXITY = 0.1


def summary_figure(scores: ResultTable, creps: ResultTable) -> go.Figure:
    """A large marker for each method's mean, and a faint one for each table."""
    traces, across = [], []
    for method in scores.overall.dropna().index:
        marker = {"color": method_colour(method), "symbol": method_marker(method)}
        common = {
            "mode": "markers",
            "name": method_title(method),
            "legendgroup": method,
            "hovertemplate": "%{text}: %{y:.1%}, CREP %{x:.2f}",
        }
        each = creps.means[method].dropna().clip(lower=_LEAST_COMPLEXITY)
        across += each.tolist()
        names = [plot_text(name) for name in each.index]
        traces.append(
            go.Scatter(
                common,
                x=each,
                y=scores.means[method].dropna() / 100,
                text=names,
                marker=marker | {"size": 8, "opacity": 0.35},
                showlegend=False,
            )
        )
        traces.append(
            go.Scatter(
                common,
                x=[creps.overall[method]],
                y=[scores.overall[method] / 100],
                text=["Mean"],
                marker=marker | {"size": 20},
            )
        )
    return _figure(traces, log_axis("micro-CREP (fewer is simpler)", across or [1]))


def spread_figure(records: Records, dataset: str, complexity: str) -> go.Figure:
    """Each method's median front on one table, in a band that holds the middle half of the folds."""
    traces, across = [], []
    for method in dict.fromkeys(record["method"] for record in records):
        spread = front_spread([r for r in records if (r["dataset"], r["method"]) == (dataset, method)], complexity)
        spread = spread[spread["budget"] > 0]
        across += spread["budget"].tolist()
        colour = method_colour(method)
        common = {"x": spread["budget"], "name": method_title(method), "legendgroup": method}
        edge = common | {"mode": "lines", "line": {"width": 0, "shape": "hv"}, "showlegend": False, "hoverinfo": "skip"}
        traces += [
            go.Scatter(edge, y=spread["low"]),
            go.Scatter(edge, y=spread["high"], fill="tonexty", fillcolor=faded(colour, 0.14)),
            go.Scatter(
                common,
                y=spread["median"],
                mode="lines+markers",
                line={"color": colour, "shape": "hv"},
                marker={"symbol": method_marker(method), "size": 7},
            ),
        ]
    return _figure(traces, log_axis(f"{COMPLEXITIES[complexity]}, at most", across or [1]))


def _figure(traces: list[go.Scatter], xaxis: dict[str, Any]) -> go.Figure:
    yaxis = {"title": "Balanced accuracy, test rows", "tickformat": ".1~%", "gridcolor": GRID}
    return go.Figure(traces, PLAIN_LAYOUT | {"height": 420, "xaxis": xaxis, "yaxis": yaxis})
