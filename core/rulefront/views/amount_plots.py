"""What the plots of one amount against another share: a window, its axes, and the diagonal."""

from typing import Any, NamedTuple

import numpy as np

from rulefront.data.extremes import capped
from rulefront.views.front_plot import GRID, number_ticks
from rulefront.views.palette import NEUTRAL

# The share of amounts at each end that may be off the chart, and how far out they must lie for that, in its widths.
_TAIL, _REACH = 0.005, 0.3
_ROOM, _ABRIDGED_FROM = 0.04, 100_000


class Window(NamedTuple):
    """The amounts that both axes show."""

    low: float
    high: float

    @staticmethod
    def around(*amounts: np.ndarray) -> "Window":
        """A few far amounts would squash the others into a corner, so they are left outside."""
        every = np.concatenate(amounts)
        ends = np.array([np.quantile(capped(each), [_TAIL, 1 - _TAIL]) for each in amounts])
        low, high = ends.min(), ends.max()
        reach = _REACH * (high - low) or np.inf
        within = every[(low - reach <= every) & (every <= high + reach)]
        low, high = float(within.min()), float(within.max())
        room = 0.0 if high > low else abs(high) / 2 or 1.0
        return Window(low - room, high + room)

    @property
    def width(self) -> float:
        return self.high - self.low

    def held(self, amounts: np.ndarray) -> np.ndarray:
        return amounts.clip(self.low, self.high)

    def axis(self) -> dict[str, Any]:
        return {
            "range": [self.low - _ROOM * self.width, self.high + _ROOM * self.width],
            # Plotly's own "500k" and "2M" fit a narrow panel.
            "tickformat": number_ticks(self) if max(map(abs, self)) < _ABRIDGED_FROM else None,
            "gridcolor": GRID,
            "showgrid": True,
            "zeroline": False,
            "nticks": 6,
            "tickfont": {"size": 13},
        }

    def diagonal(self, name: str) -> dict[str, Any]:
        line = {"color": NEUTRAL, "width": 1.5, "dash": "dot"}
        ends = list(self)
        return {
            "type": "scatter",
            "mode": "lines",
            "x": ends,
            "y": ends,
            "line": line,
            "name": name,
            "hoverinfo": "skip",
        }
