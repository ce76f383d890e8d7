"""All methods' fronts on one plot. A point's `customdata` starts with its solution's id."""

import cmath
import math
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from rulefront.data.task import REGRESSION
from rulefront.data.wording import counted
from rulefront.metrics.axes import COMPLEXITIES, COST, Axes
from rulefront.metrics.fronts import is_constant
from rulefront.rules.amount_text import GROUPED_FROM
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, PIN_LETTERS, faded, method_colour, method_marker
from rulefront.views.wording import ensemble_figure, ensemble_title, is_outside_limits, method_title

GRID = faded(NEUTRAL, 0.18)
PLAIN_LAYOUT = {
    "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
    "font": {"size": 14},
    "showlegend": True,
    "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "font": {"size": 14}},
}
# A figure that is no percentage does not say by itself what it is.
_SCORE_PREFIXES = {COST: "cost ", "r2": "R² ", "rmse": "RMSE ", "mae": "MAE "}
_METHODS_IN_A_LINE, _HEIGHT_PER_METHOD = 7, 12
# In pixels: the plot's width on a laptop, the height that its legend and axis take, and half a pin's letter.
_NARROW_PLOT, _AROUND_THE_PLOT, _LETTER = 600, 130, 14
_STEPS = [cmath.rect(length, math.radians(225 + turn)) for length in (42, 64, 90) for turn in range(0, 360, 30)]
_TICKS = (0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_FINE_TICKS = (0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000)


def front_figure(
    comparison: Comparison,
    axes: Axes,
    *,
    methods: Sequence[str] | None = None,
    picks: Sequence[Solution] = (),
    pins: Sequence[Solution] = (),
    limit: float | None = None,
    height: int = 520,
) -> go.Figure:
    """`picks` are ringed and `pins` lettered. Sets more complex than `limit` are left out."""

    def within(solutions: Sequence[Solution]) -> list[Solution]:
        # A set without conditions has no place on a logarithmic axis.
        return [s for s in solutions if 0 < axes.complexity_of(s) <= (limit or math.inf)]

    methods = comparison.settings.methods if methods is None else methods
    fronts = {method: within(comparison.front(method, axes)) for method in methods}
    fronts[OWN_RULES] = within(comparison.own)
    best = within([*filter(None, [comparison.recommended])])
    # Plotly gives a click to the smaller marker, so no faint one may lie under a front's.
    taken = {spot(solution, axes) for front in (*fronts.values(), best) for solution in front}
    faint, bold, drawn = [], [], []
    for method, front in fronts.items():
        beaten = [
            s for s in within(comparison.by_method.get(method, [])) if spot(s, axes) not in taken and not is_constant(s)
        ]
        drawn += front + beaten
        colour, marker = method_colour(method), method_marker(method)
        common = {"name": method_title(method), "legendgroup": method}
        faint.append(
            _points(beaten, axes)
            | common
            | {"showlegend": False, "marker": {"color": colour, "symbol": marker, "size": 7, "opacity": 0.55}}
        )
        line = {
            "mode": "markers" if method == OWN_RULES else "lines+markers",
            "line": {"color": faded(colour, 0.75), "width": 2, "shape": "hv"},
        }
        bold.append(_points(front, axes) | common | line | {"marker": {"color": colour, "symbol": marker, "size": 11}})
    names = [_own_name(solution, comparison) for solution in fronts[OWN_RULES]]
    bold[-1] |= {"mode": "markers+text", "text": names, "textposition": "bottom center", "cliponaxis": False}
    # They came after the search, so they are on no front.
    alternatives = within([s for s in pins if s.is_alternative])
    hollow = {"color": method_colour("frontier"), "symbol": "diamond-open", "size": 12, "line": {"width": 2}}
    bold.append(_points(alternatives, axes) | {"name": "Alternative", "marker": hollow})
    drawn += alternatives
    # A pin that the limits or filters leave out would have a letter that points at nothing.
    placed = {spot(solution, axes) for solution in (*drawn, *best)}
    left_out = [s for s in within(pins) if spot(s, axes) not in placed]
    cross = {"color": [method_colour(s.method) for s in left_out], "symbol": "x", "size": 12}
    bold.append(_points(left_out, axes) | {"name": "Pinned, but on no front", "marker": cross})
    drawn += left_out
    ring = {"symbol": "circle-open", "size": 26, "line": {"width": 2}}
    shown_picks = [s for s in within(picks) if s.method in methods]
    rings = _points(shown_picks, axes) | {
        "name": "Automatic pick",
        "hoverinfo": "skip",
        "hovertemplate": None,
        "showlegend": False,
    }
    rings["marker"] = ring | {"color": [method_colour(s.method) for s in shown_picks]}
    figure = go.Figure([trace for trace in (*faint, rings, *bold) if trace["x"]])
    complexities = [axes.complexity_of(solution) for solution in (*drawn, *best)] or [2, 50]
    figure.update_layout(
        PLAIN_LAYOUT,
        # A long legend takes several lines, which must not come out of the plot.
        height=height + _HEIGHT_PER_METHOD * max(sum(bool(trace["x"]) for trace in bold) - _METHODS_IN_A_LINE, 0),
        hovermode="closest",
        dragmode="zoom",
        legend={"itemclick": False, "itemdoubleclick": False},
        xaxis=log_axis(f"{COMPLEXITIES[axes.complexity]} (fewer is simpler)", complexities),
    )
    if best:
        _add_recommendation(figure, comparison, axes, best[0])
    # A few hopeless trials would squash the fronts, so the axis reaches only a little below those.
    leading = [s for front in fronts.values() for s in front] + within(pins) + best
    scores = [axes.score_of(solution) for solution in leading] or [0.0]
    floor = min(scores) - max(0.4 * (max(scores) - min(scores)), 0.03)
    in_range = [s for s in (*drawn, *leading) if axes.score_of(s) >= floor]
    _add_score_axis(figure, comparison, axes, [axes.shown(solution.validation) for solution in in_range])
    if not (drawn or best):
        figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)
    lettered = {letter: s for letter, s in zip(PIN_LETTERS, pins, strict=False) if within([s])}
    _add_pin_labels(figure, lettered, [*shown_picks, *best], drawn, zip(fronts[OWN_RULES], names, strict=True), axes)
    return figure


def spot(solution: Solution, axes: Axes) -> tuple[float, float]:
    return round(axes.complexity_of(solution), 9), round(axes.score_of(solution), 9)


def point_facts(solution: Solution, axes: Axes) -> str:
    figure = _SCORE_PREFIXES.get(axes.score, "") + axes.format(axes.shown(solution.validation))
    return f"{counted(solution.train.rules, 'rule')}, CREP {solution.train.micro_crep:.2f}, {figure}"


def log_axis(title: str, values: Sequence[float]) -> dict[str, Any]:
    low, high = min(values), max(values)
    ticks = _FINE_TICKS if high / low < 20 else _TICKS
    if all(float(value).is_integer() for value in values):
        ticks = tuple(tick for tick in ticks if float(tick).is_integer())  # type: ignore[assignment]
    margin = max(math.log10(high / low) * 0.07, 0.08)
    span = [math.log10(low) - margin, math.log10(high) + margin]
    return {
        "title": title,
        "type": "log",
        "tickvals": ticks,
        "range": span,
        "gridcolor": GRID,
        "showgrid": True,
        "tickfont": {"size": 13},
    }


def number_ticks(values: Iterable[float]) -> str:
    """A tick format for amounts. As in rule text, only large numbers have separators."""
    return ",.10~r" if max(map(abs, values)) >= GROUPED_FROM else ".10~r"


def _own_name(solution: Solution, comparison: Comparison) -> str:
    """A set that flags more than it may would otherwise seem to beat all the others."""
    name, outside = plot_text(solution.params.get("name", "")), is_outside_limits(solution, comparison.settings)
    return "<br>".join(filter(None, [name, "(outside the limits)" if outside else ""]))


def _points(solutions: Sequence[Solution], axes: Axes) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [axes.complexity_of(solution) for solution in solutions],
        "y": [axes.shown(solution.validation) for solution in solutions],
        "customdata": [[s.id, point_facts(s, axes)] for s in solutions],
        "hovertemplate": "<b>%{fullData.name}</b><br>%{customdata[1]}<extra></extra>",
    }


def _add_recommendation(figure: go.Figure, comparison: Comparison, axes: Axes, best: Solution) -> None:
    """Its star and, on the run's own score, the band of scores that cannot be told from its."""
    marker = {"symbol": "star", "size": 21, "color": method_colour(best.method), "line": {"color": NEUTRAL, "width": 1}}
    figure.add_trace(
        _points([best], axes)
        | {"name": f"Recommended: {method_title(best.method)}", "showlegend": False, "marker": marker}
    )
    # RMSE ranks the sets just as R² does, so their band is the same.
    if axes.score in (comparison.settings.axes.score, "rmse") and (margin := comparison.margin):
        ends = (min(axes.score_of(best) + side * margin, 1) for side in (-1, 1))
        y0, y1 = (axes.shown_from_score(end, best.validation) for end in ends)
        band = {"fillcolor": faded(method_colour(best.method), 0.13), "line_width": 0, "layer": "below"}
        figure.add_shape(type="rect", xref="paper", x0=0, x1=1, y0=y0, y1=y1, **band)


def _add_pin_labels(
    figure: go.Figure,
    pins: dict[str, Solution],
    marked: Sequence[Solution],
    others: Sequence[Solution],
    names: Iterable[tuple[Solution, str]],
    axes: Axes,
) -> None:
    """Each letter goes where it hides least: never outside the plot, and last of all over what is `marked`."""
    (left, right), (bottom, top) = figure.layout.xaxis.range, figure.layout.yaxis.range
    size = complex(_NARROW_PLOT, figure.layout.height - _AROUND_THE_PLOT)

    def place(solution: Solution) -> complex:
        """In pixels from the top left."""
        across = (math.log10(axes.complexity_of(solution)) - left) / (right - left)
        return complex(across * size.real, (axes.shown(solution.validation) - top) / (bottom - top) * size.imag)

    taken = [(place(s), 10) for s in (*marked, *pins.values())] + [(place(s), 1) for s in others]
    for solution, name in names:
        # A name is centred under its point, and two of its characters are about as wide as half a letter's box.
        for number, text in enumerate(name.split("<br>") if name else (), start=1):
            reach = len(text) // 8
            taken += [
                (place(solution) + complex(2 * step, 1.3 * number) * _LETTER, 4) for step in range(-reach, reach + 1)
            ]
    for line in (shape for shape in figure.layout.shapes if shape.label.text):
        middle = size.real / 2 if line.label.textposition == "middle" else size.real - 5 * _LETTER
        down = (line.y0 - top) / (bottom - top) * size.imag - _LETTER / 2
        taken += [(complex(middle + step * _LETTER, down), 3) for step in (-4, -2, 0, 2, 4)]

    def hidden(at: complex) -> float:
        inside = _LETTER < at.real < size.real - _LETTER and _LETTER < at.imag < size.imag - _LETTER
        return sum(worth * max(3 * _LETTER - abs(at - other), 0) for other, worth in taken) if inside else math.inf

    for letter, solution in pins.items():
        start, colour = place(solution), method_colour(solution.method)
        step = min(_STEPS, key=lambda step: hidden(start + step) + abs(step) / 2)
        taken.append((start + step, 10))
        figure.add_annotation(
            x=math.log10(axes.complexity_of(solution)),
            y=axes.shown(solution.validation),
            text=f"<b>{letter}</b>",
            ax=round(step.real),
            ay=round(step.imag),
            standoff=7,
            arrowhead=0,
            arrowcolor=colour,
            arrowwidth=1.5,
            bgcolor=colour,
            borderpad=4,
            font={"color": "#0b0d12", "size": 14},
        )


def _add_score_axis(figure: go.Figure, comparison: Comparison, axes: Axes, values: list[float]) -> None:
    """Up is better, so losses run downwards. The ensemble and the best "same answer for all" are drawn across."""
    costly, lines = axes.lower_is_better, []
    if comparison.ensemble is not None and (reference := ensemble_figure(comparison, axes)) is not None:
        lines.append((f"{ensemble_title(comparison.ensemble)} itself", reference, "dash", "end"))
    values = [*values, *(value for _, value, _, _ in lines)] or [0.55, 0.9]
    span = max(max(values) - min(values), 0.02 * max(values), 1e-9 if costly else 0.02)
    trivial = axes.same_answer_figures(comparison.solutions[0].validation) if comparison.solutions else {}
    # Under balanced accuracy they are all the same, and far below any rule set.
    shown = (
        sorted(trivial.items(), key=lambda item: item[1], reverse=not costly)[:2]
        if axes.score in (COST, "accuracy")
        else []
    )
    far = []
    for label, value in shown:
        name = f'Always "{plot_text(label)}"'
        if min(values) - span <= value <= max(values) + span:
            lines.append((name, value, "dot", "middle"))
        else:
            far.append(f"{name}: {axes.format(value)}")
    for name, value, dash, place in lines:
        text = {
            "text": f"{name}: {axes.format(value)}",
            "textposition": place,
            "yanchor": "bottom",
            "font": {"size": 13},
        }
        line = {"color": NEUTRAL, "dash": dash, "width": 1.5}
        figure.add_shape(
            type="line", xref="paper", x0=0, x1=1, y0=value, y1=value, line=line, label=text, layer="below"
        )
        values.append(value)
    if far:
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
        figure.add_annotation(corner, text="Off the chart. " + "; ".join(far), showarrow=False, font={"size": 13})
    limits = [min(values) - 0.14 * span, min(max(values) + 0.14 * span, math.inf if costly else 1.08)]
    figure.update_yaxes(
        title=f"{axes.title}, {comparison.settings.design.judged_on}",
        tickformat=number_ticks(limits) if axes.task == REGRESSION else ",~g" if costly else ".1~%",
        range=limits[::-1] if costly else limits,
        gridcolor=GRID,
        zeroline=False,
        tickfont={"size": 13},
    )
