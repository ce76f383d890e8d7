"""One column's bins, in training and now."""

import plotly.graph_objects as go

from rulefront.model.column_shifts import ColumnShift
from rulefront.views.markup import plot_text
from rulefront.views.palette import AGREEING, DISAGREEING, NEUTRAL

_MOST_BARS, _LONGEST_LABEL = 14, 24


def shift_figure(column: ColumnShift) -> go.Figure:
    """Of many categories, those that moved most are shown."""
    moved = sorted(column.bins, key=lambda share: -abs(share.now - share.before))[:_MOST_BARS]
    bins = [share for share in column.bins if share in moved]
    names = [plot_text(s.name if len(s.name) <= _LONGEST_LABEL else f"{s.name[: _LONGEST_LABEL - 1]}…") for s in bins]
    places = list(range(len(bins)))
    samples = (
        ("In training", [share.before for share in bins], NEUTRAL),
        ("Now", [share.now for share in bins], DISAGREEING if column.alert else AGREEING),
    )
    bars = [
        go.Bar(name=name, x=shares, y=places, orientation="h", marker_color=colour, hovertemplate="%{x:.1%}")
        for name, shares, colour in samples
    ]
    return go.Figure(bars).update_layout(
        height=320,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "y": 1.14},
        xaxis={"tickformat": ".0%", "title": "Share of the rows"},
        yaxis={"tickvals": places, "ticktext": names, "autorange": "reversed"},
    )
