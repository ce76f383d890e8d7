"""One scale on which the rules of several sets show how their rows' true amounts are spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rulefront.rules.amount_text import amount_text
from rulefront.views.rule_lines import AmountLine

_MOST_TICKS, _CHARACTERS_ACROSS = 6, 34
# In widths of the scale that the well-founded rules need: how far the others may stretch it, and the room at its ends.
_STRETCH, _ROOM = 0.5, 0.03


@dataclass(frozen=True)
class SpreadScale:
    low: float
    high: float

    @staticmethod
    def of(lines: Sequence[AmountLine]) -> "SpreadScale":
        """One extreme amount is the whisker of a rule with few rows, and must not squash all the boxes."""
        every = [value for line in lines for value in (line.amount, *(line.spread or ()))] or [0.0]
        sound = [value for line in lines if not line.shows_few for value in (line.amount, *(line.spread or ()))]
        low, high = min(sound or every), max(sound or every)
        reach = _STRETCH * (high - low) or math.inf
        low, high = max(min(every), low - reach), min(max(every), high + reach)
        room = _ROOM * (high - low) or abs(high) / 2 or 1.0
        return SpreadScale(low - room, high + room)

    def place(self, amount: float) -> float:
        """In percent of the width. What is off the scale stands at its end."""
        return round(100 * min(max((amount - self.low) / (self.high - self.low), 0), 1), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The places and texts of as many round amounts as fit on a narrow card.

        >>> SpreadScale(60_000, 410_000).ticks
        [(11.43, '100,000'), (40.0, '200,000'), (68.57, '300,000'), (97.14, '400,000')]
        """
        power = math.floor(math.log10((self.high - self.low) / _MOST_TICKS))
        for step in (multiple * 10.0**power for multiple in (1, 2, 2.5, 5, 10, 20, 25, 50)):
            steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
            ticks = [(self.place(n * step), amount_text(round(n * step, 1 - power))) for n in steps]
            longest = max((len(text) for _, text in ticks), default=0)
            if len(ticks) <= _MOST_TICKS and (longest + 2) * (self.high - self.low) / step <= _CHARACTERS_ACROSS:
                break
        return ticks
