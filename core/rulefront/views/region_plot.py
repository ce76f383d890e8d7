"""A rule set's decision regions over two columns, with rows drawn on them."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.decision_regions import BACKGROUND_ROWS, AxisScale, Regions, regions
from rulefront.data.labels import as_text
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.amount_text import rough_text
from rulefront.rules.ruleset import RuleSet
from rulefront.views.front_plot import PLAIN_LAYOUT
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, amount_colour, class_colour, faded

_MOST_ROWS_DRAWN = 600
_LONGEST_TICK = 18
# The colours span these shares of the true amounts, so that a few extremes do not leave all the others grey.
_COLOURED = (0.05, 0.95)


def region_figure(ruleset: RuleSet, rows: LabelledRows, across: AxisScale, up: AxisScale) -> go.Figure:
    found = regions(ruleset, rows, across, up)
    if found.amount is None:
        traces = _of_classes(found, across, up, rows, rows.decide(ruleset)[1] == rows.y)
    else:
        traces = _of_amounts(found.amount, across, up, rows)
    figure = go.Figure(traces, PLAIN_LAYOUT | {"height": 400, "xaxis": _axis(across), "yaxis": _axis(up)})
    border = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return figure.add_vline(across.edges[1], line=border).add_hline(up.edges[1], line=border)


def regions_caption(rows: LabelledRows, rows_phrase: str) -> str:
    moved = f"up to {BACKGROUND_ROWS} rows are moved to each place"
    marks = f"The marks are {f'{_MOST_ROWS_DRAWN} rows from ' * (len(rows) > _MOST_ROWS_DRAWN)}{rows_phrase}"
    meaning = (
        "A region has the colour of the class that the set gives there. It is pale where other columns have a say: "
        f"{moved}, and the colour is that of their majority. {marks}, in the colour of their true class, and a cross "
        "is one that the set gets wrong."
        if rows.amounts is None
        else "A region has the colour of the amount that the set gives there. Where other columns have a say, "
        f"{moved}, and the colour is that of their mean. {marks}, in the colour of their true amount. An amount "
        "beyond the scale has the colour of its end."
    )
    return f"{meaning} Outliers are drawn at the edge, and of many categories only twelve."


def _of_amounts(given: np.ndarray, across: AxisScale, up: AxisScale, rows: LabelledRows) -> list[Any]:
    low, high = np.quantile(rows.true_amounts, _COLOURED).tolist()
    if low == high:
        low, high = float(rows.true_amounts.min()), float(rows.true_amounts.max())
    colours, drawn = [amount_colour(share, 0, 1) for share in (0, 0.5, 1)], _drawn(rows)
    areas = go.Heatmap(
        x=across.edges,
        y=up.edges,
        z=given,
        text=[[rough_text(amount, 4) for amount in line] for line in given.tolist()],
        zmin=low,
        zmax=high,
        colorscale=[faded(colour, opacity) for colour, opacity in zip(colours, (0.6, 0.15, 0.6), strict=True)],
        showscale=False,
        hovertemplate="%{text} on average here<extra></extra>",
    )
    marker = {"color": rows.true_amounts[drawn], "cmin": low, "cmax": high, "colorscale": colours, "size": 7}
    marker["colorbar"] = {"orientation": "h", "thickness": 8, "y": 1.02, "outlinewidth": 0}
    x, y = across.places[drawn], up.places[drawn]
    return [areas, go.Scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip", showlegend=False)]


def _of_classes(found: Regions, across: AxisScale, up: AxisScale, rows: LabelledRows, right: np.ndarray) -> list[Any]:
    """`right` says for each row whether the set gives it its true class."""
    names = [*(plot_text(as_text(label)) for label in rows.classes), "undecided"]
    colours = [*map(class_colour, range(len(rows.classes))), NEUTRAL]
    areas = [
        go.Heatmap(
            x=across.edges,
            y=up.edges,
            z=np.where(found.label == label, found.share, np.nan),
            zmin=0.4,
            zmax=1,
            colorscale=[faded(colours[label], 0.12), faded(colours[label], 0.45)],
            showscale=False,
            hoverongaps=False,
            name=names[label],
            hovertemplate="%{z:.0%} of rows would get this here",
        )
        for label in np.unique(found.label)
    ]
    drawn, dots = _drawn(rows), []
    for label in np.unique(rows.y[drawn]):
        own = drawn[rows.y[drawn] == label]
        marker = {"color": colours[label], "size": 7, "symbol": np.where(right[own], "circle", "x").tolist()}
        # The legend takes the first row's marker, so a circle comes first.
        marker["symbol"].insert(0, "circle")
        x, y = (np.r_[np.nan, scale.places[own]] for scale in (across, up))
        dots.append(go.Scatter(x=x, y=y, mode="markers", name=names[label], marker=marker, hoverinfo="skip"))
    return [*areas, *dots]


def _drawn(rows: LabelledRows) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(rows))[:_MOST_ROWS_DRAWN]


def _axis(scale: AxisScale) -> dict[str, Any]:
    if scale.names is None:
        places = _round_numbers(scale.edges[1], scale.edges[-1])
        texts = [f"{place:,.10g}" for place in places]
    else:
        places = list(range(len(scale.names)))
        texts = [plot_text(name[:_LONGEST_TICK] + "…" * (len(name) > _LONGEST_TICK)) for name in scale.names]
    return {
        "title": plot_text(scale.column),
        "range": [scale.edges[0], scale.edges[-1]],
        "tickvals": [scale.edges[:2].mean(), *places],
        "ticktext": ["<i>missing</i>", *texts],
        "showgrid": False,
        "zeroline": False,
    }


def _round_numbers(low: float, high: float) -> list[float]:
    """Plotly's own ticks would run on into the band for missing values."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 6.001)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
