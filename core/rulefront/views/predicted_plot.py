"""Predicted against actual amounts, in a panel for each rule set."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rulefront.data.extremes import bands
from rulefront.data.wording import counted
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.judged import JudgedAmounts
from rulefront.rules.amount_text import amount_text, rough_text
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.views.amount_figures import level_text
from rulefront.views.amount_plots import Window
from rulefront.views.front_plot import PLAIN_LAYOUT
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, PIN_LETTERS, method_colour
from rulefront.views.wording import PART_TITLES, joined, pin_names

PREDICTED_TITLE = "Predicted against actual"
_MOST_POINTS, _MOST_FAR_POINTS = 1200, 50
_MOST_MEANS, _BANDS = 20, 10
# In widths of the chart: how far to each side the rows with one amount are spread.
_JITTER = 0.012


class PredictedView(NamedTuple):
    """`sentence` says what the figure shows, and `note` how to read it."""

    figure: go.Figure
    sentence: str
    note: str


def predicted_view(
    context: Context, pins: Sequence[Solution], part: str = "test", *, numbered: bool = True
) -> PredictedView:
    """For one to four sets. All panels show the same rows on the same axes, `numbered` as in the table or not."""
    problem, target = context.problem, plot_text(context.table.target)
    rows = problem.parts[part]
    judged, truth = [JudgedAmounts(pin.ruleset, rows) for pin in pins], rows.true_amounts
    window = Window.around(truth, *(each.answers for each in judged))
    is_far = np.any([window.held(each) != each for each in (truth, *(each.answers for each in judged))], axis=0)
    order = np.random.default_rng(0).permutation(len(rows))
    drawn = np.concatenate([order[~is_far[order]][:_MOST_POINTS], order[is_far[order]][:_MOST_FAR_POINTS]])
    numbers = problem.row_numbers[part] if numbered else None
    across = 2 if len(pins) == 4 else len(pins)
    figure = make_subplots(
        len(pins) // across,
        across,
        shared_yaxes=True,
        subplot_titles=pin_names(pins, plot_text),
        horizontal_spacing=0.03,
        vertical_spacing=0.15,
    )
    for place, (pin, each) in enumerate(zip(pins, judged, strict=True)):
        points = _points(each, drawn, numbers, window, method_colour(pin.method))
        for trace in (*points, window.diagonal("Exactly right"), _means(each, window)):
            figure.add_trace(trace, place // across + 1, place % across + 1)
    figure.update_layout(PLAIN_LAYOUT, height=460 if across == len(pins) else 800, showlegend=False, margin={"t": 34})
    figure.update_xaxes(window.axis(), title="Predicted").update_yaxes(window.axis())
    figure.update_yaxes(title=f"Actual {target}", col=1)
    remarks = {
        "Each point is a row: a dot if it lies in the range that it was given, and a cross if not.": True,
        "White circles are the means of rows with about the same prediction; near the diagonal, those came true.": True,
        "Points are spread a little sideways, since many rows get the same amount.": True,
        f"A sample of {len(drawn):,} rows is drawn, but the figures are of all.": len(drawn) < len(rows),
        f"Triangles at the edge stand for {counted(int(is_far.sum()), 'row')} off the chart.": is_far.any(),
    }
    note = " ".join(remark for remark, applies in remarks.items() if applies)
    return PredictedView(figure, _sentence(list(map(Metrics.of, judged)), part), note)


def _sentence(figures: Sequence[Metrics], part: str) -> str:
    named = dict(zip(PIN_LETTERS, figures, strict=False))
    misses = joined([f"{rough_text(each.mae or 0.0)} for {letter}" for letter, each in named.items()])
    shares = joined([f"{each.within_range:.0%}" for each in figures])
    rows = counted(figures[0].rows, f"{PART_TITLES[part].lower()} row")
    return f"On the {rows}, an amount is on average off by {misses}. The ranges hold {shares} of the rows."


def _points(
    judged: JudgedAmounts, drawn: np.ndarray, numbers: np.ndarray | None, window: Window, colour: str
) -> Iterator[dict[str, Any]]:
    given, truth, within = judged.answers[drawn], judged.rows.true_amounts[drawn], judged.within[drawn]
    x, y = window.held(given), window.held(truth)
    beyond = {"up": truth > y, "down": truth < y, "right": given > x, "left": given < x}
    is_far = np.any(list(beyond.values()), axis=0)
    x = x + _JITTER * window.width * np.random.default_rng(0).uniform(-1, 1, len(x))
    size, opacity = (7, 0.65) if len(drawn) < 300 else (5, 0.5)
    markers: list[tuple[np.ndarray, dict[str, Any]]] = [
        (within & ~is_far, {"color": colour, "size": size, "opacity": opacity}),
        (~within & ~is_far, {"symbol": "x-thin", "size": size, "line": {"color": NEUTRAL, "width": 1.3}}),
        *((far, {"color": colour, "symbol": f"triangle-{side}", "size": 13}) for side, far in beyond.items()),
    ]
    for own, marker in markers:
        names = ["A row"] * int(own.sum()) if numbers is None else [f"Row {n + 1}" for n in numbers[drawn][own]]
        facts = zip(names, given[own].tolist(), truth[own].tolist(), strict=True)
        texts = [f"{name}: predicted {amount_text(said)}, actual {rough_text(true, 8)}" for name, said, true in facts]
        if texts:
            yield _scatter(x[own], y[own], texts, marker)


def _means(judged: JudgedAmounts, window: Window) -> dict[str, Any]:
    """Of the rows with each amount or, where the amounts are many, of each tenth of the rows."""
    distinct, group = np.unique(judged.answers, return_inverse=True)
    group = group if len(distinct) <= _MOST_MEANS else bands(judged.answers, _BANDS)
    truth, shares, sizes = judged.rows.true_amounts, judged.rows.shares, np.bincount(group)
    weights = np.bincount(group, shares)
    x, y = (np.bincount(group, shares * each)[weights > 0] / weights[weights > 0] for each in (judged.answers, truth))
    texts = [
        f"{counted(rows, 'row')}: predicted {level_text(said, window.width / 10)}, "
        f"actual {level_text(true, window.width / 10)} on average"
        for rows, said, true in zip(sizes[weights > 0].tolist(), x.tolist(), y.tolist(), strict=True)
    ]
    marker = {"color": "#ffffff", "size": 10, "line": {"color": "#1c2030", "width": 2}}
    return _scatter(window.held(x), window.held(y), texts, marker)


def _scatter(x: np.ndarray, y: np.ndarray, texts: list[str], marker: dict[str, Any]) -> dict[str, Any]:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "text": texts, "hoverinfo": "text", "marker": marker}
