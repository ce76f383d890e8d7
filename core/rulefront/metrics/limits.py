"""What a set must meet: an alert budget, floors on recall and precision, and a cap on its rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.labels import Label
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.rates import Rates
from rulefront.metrics.scores import wilson_bounds

RECALL, CLEARED = "recall", "cleared"
# In standard errors, how far inside its limit a recommended set's share must lie. A floor gets more, since the sets
# that look best are those whose labels were kindest. Flags are counted without labels.
FLOOR_MARGIN, BUDGET_MARGIN = 1.0, 0.5
_ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Limits:
    """The shares concern the class `positive`. A set that flags no row meets none of them.

    >>> from rulefront import RuleSet, evaluate
    >>> found = evaluate(RuleSet.from_text("IF x0 > 2 THEN bad ELSE good"), [[1], [2], [3]], ["good", "bad", "bad"])
    >>> Limits("bad", min_recall=0.5).admit(found), Limits("bad", min_recall=0.8).admit(found)
    (True, False)
    """

    positive: Label | None = None
    min_recall: float = 0.0
    min_precision: float = 0.0
    max_flagged: float = 1.0
    max_rules: int | None = None

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in (self.min_recall, self.min_precision, self.max_flagged)):
            raise InputError("Limits on recall, precision and the share flagged are shares from 0 to 1.")
        if self.score and self.positive is None:
            raise InputError("A limit on recall, precision or the share flagged needs a class of interest.")

    @property
    def score(self) -> str | None:
        """What is worth making greatest within these limits. None if no share is limited."""
        return RECALL if self.max_flagged < 1 or self.min_precision else CLEARED if self.min_recall else None

    def admit(self, metrics: Metrics) -> bool:
        return (self.max_rules is None or metrics.rules <= self.max_rules) and not self.shortfall(metrics)

    def allow_answer(self, figures: Confusions) -> bool:
        """For one answer given to every row. Flagging nobody is open to anyone who has no floor on recall."""
        missed = self.shortfall(figures)
        return not (self.min_recall if missed == np.inf else missed)

    def shortfall_of_margins(self, figures: Confusions) -> float:
        """Zero if the limits should hold on new rows too."""
        return self.shortfall(figures, FLOOR_MARGIN, BUDGET_MARGIN)

    def shortfall(self, figures: Confusions, z: float = 0.0, z_flagged: float | None = None) -> float:
        """By how much the shares miss their limits, once each is moved `z` standard errors the wrong way."""
        if self.positive is None or not self.score:
            return 0.0
        rates = Rates.of(figures, position_of(self.positive, figures.classes))
        flagged, recall, precision = ((s.value or 0.0, s.rows) for s in (rates.flagged, rates.recall, rates.precision))
        return float(self.shortfalls(flagged, recall, precision, z, z if z_flagged is None else z_flagged))

    def shortfalls(self, flagged: Any, recall: Any, precision: Any, z: float, z_flagged: float) -> Any:
        """The same for many cut-offs. Each argument is shares, and the rows that they rest on.

        No number of rows leaves a margin under a floor of 100%, so there a perfect share will do.
        """

        def moved(shares: Any, z: float, side: int) -> Any:
            return wilson_bounds(shares[0], np.maximum(shares[1], 1e-9), z)[side] if z else shares[0]

        over = moved(flagged, z_flagged, 1) / max(self.max_flagged, _ROUNDING_NOISE) - 1
        total = np.where(flagged[0] > 0, np.maximum(over, 0) * (self.max_flagged < 1), np.inf)
        for shares, floor in ((recall, self.min_recall), (precision, self.min_precision)):
            if floor:
                total = total + np.maximum(1 - moved(shares, z * (floor < 1), 0) / floor, 0)
        return np.where(total > _ROUNDING_NOISE, total, 0.0)

    @property
    def brief(self) -> str:
        shares = {"flagged ≤": self.max_flagged % 1, "recall ≥": self.min_recall, "precision ≥": self.min_precision}
        return ", ".join(f"{name} {_percent(share)}" for name, share in shares.items() if share)

    def __str__(self) -> str:
        parts = {
            f'flag at most {_percent(self.max_flagged)} of rows as "{self.positive}"': self.max_flagged < 1,
            f'catch at least {_percent(self.min_recall)} of "{self.positive}"': self.min_recall,
            f'are right on at least {_percent(self.min_precision)} of the rows flagged as "{self.positive}"': (
                self.min_precision
            ),
            f"have at most {counted(self.max_rules or 0, 'rule')}": self.max_rules is not None,
        }
        return " and ".join(text for text, applies in parts.items() if applies)


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"
