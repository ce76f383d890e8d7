"""A rule set's decision regions over two columns, with rows drawn on them."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.decision_regions import AxisScale, Regions
from rulefront.data.labels import as_text
from rulefront.metrics.rows import LabelledRows
from rulefront.views.front_plot import PLAIN_LAYOUT
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, class_colour, faded

MOST_ROWS_DRAWN = 600
_LONGEST_TICK = 18


def region_figure(found: Regions, across: AxisScale, up: AxisScale, rows: LabelledRows, right: np.ndarray) -> go.Figure:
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
    drawn = np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS_DRAWN]
    dots = []
    for label in np.unique(rows.y[drawn]):
        own = drawn[rows.y[drawn] == label]
        marker = {"color": colours[label], "size": 7, "symbol": np.where(right[own], "circle", "x").tolist()}
        # The legend takes the first row's marker, so a circle comes first.
        marker["symbol"].insert(0, "circle")
        x, y = (np.r_[np.nan, scale.places[own]] for scale in (across, up))
        dots.append(go.Scatter(x=x, y=y, mode="markers", name=names[label], marker=marker, hoverinfo="skip"))
    figure = go.Figure([*areas, *dots], PLAIN_LAYOUT | {"height": 400, "xaxis": _axis(across), "yaxis": _axis(up)})
    border = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return figure.add_vline(across.edges[1], line=border).add_hline(up.edges[1], line=border)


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
