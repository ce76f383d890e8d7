"""Two sets' amounts, one against the other."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rulefront.data.wording import counted
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.amount_text import amount_text, rough_text
from rulefront.search.records import Solution
from rulefront.views.amount_plots import Window
from rulefront.views.front_plot import PLAIN_LAYOUT
from rulefront.views.palette import NEUTRAL, term_colour

_MOST_BUBBLES, _WIDEST_BUBBLE = 1200, 34


def amounts_figure(pair: Sequence[Solution], letters: Sequence[str], rows: LabelledRows) -> go.Figure:
    """One set's amounts against the other's. Nearly every row changes, so flows between rules would show nothing."""
    given = np.column_stack([solution.ruleset.predict(rows.rows) for solution in pair])
    amounts, group, sizes = np.unique(given, axis=0, return_inverse=True, return_counts=True)
    errors = np.column_stack([np.bincount(group, np.abs(each - rows.true_amounts)) / sizes for each in given.T])
    nearer = np.where(np.isclose(errors[:, 0], errors[:, 1], atol=0), 2, errors.argmin(axis=1))
    # Among bubbles of one size, those that are left out are so by chance, and not for their place.
    shown = np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes))[:_MOST_BUBBLES]
    window = Window.around(*given.T)
    widths = np.maximum(_WIDEST_BUBBLE * np.sqrt(sizes / max(sizes.max(), 20)), 6)

    def text(at: int) -> str:
        said = (
            f"{letter} gives {amount_text(float(amount))}, off by {rough_text(error)}"
            for letter, amount, error in zip(letters, amounts[at], errors[at], strict=True)
        )
        return "<br>".join([counted(int(sizes[at]), "row"), *said])

    kinds = [(f"{letter} misses less", term_colour(side)) for letter, side in zip(letters, (-1, 1), strict=True)]
    traces = [
        go.Scatter(
            x=window.held(amounts[own, 0]),
            y=window.held(amounts[own, 1]),
            mode="markers",
            name=name,
            marker={"color": colour, "size": widths[own], "opacity": 0.65, "line": {"width": 0}},
            text=list(map(text, own)),
            hoverinfo="text",
            cliponaxis=False,
        )
        for kind, (name, colour) in enumerate([*kinds, ("Both miss alike", NEUTRAL)])
        if len(own := shown[nearer[shown] == kind])
    ]
    across, up = (window.axis() | {"title": f"{letter} says"} for letter in letters)
    figure = go.Figure([window.diagonal("The same amount"), *traces], PLAIN_LAYOUT)
    return figure.update_layout(height=480, xaxis=across, yaxis=up, legend={"itemsizing": "constant"})
