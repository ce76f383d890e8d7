"""The shares that concern a class of interest, with intervals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulefront.metrics.confusions import Confusions
from rulefront.metrics.scores import Z_95, wilson_bounds


class Share(NamedTuple):
    """`value` is None where there is no row to divide by. It is as sure as if it came from so many separate `rows`."""

    value: float | None
    rows: float

    def bounds(self, z: float = Z_95) -> tuple[float, float]:
        low, high = (0.0, 1.0) if self.value is None else wilson_bounds(self.value, self.rows, z)
        return max(float(low), 0.0), min(float(high), 1.0)


class Figure(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Rates:
    """`recall` is the sensitivity and `precision` the positive predictive value. `prevalence` is the class's share."""

    flagged: Share
    recall: Share
    precision: Share
    false_alarms: Share
    errors: Share
    specificity: Share
    negative_predictive_value: Share
    prevalence: Share

    @staticmethod
    def of(figures: Confusions, positive: int) -> "Rates":
        weighed, (true, given) = figures.weighed, np.indices(np.shape(figures.confusion))
        members, flagged, everyone = true == positive, given == positive, true >= 0

        def share(part: np.ndarray, whole: np.ndarray) -> Share:
            value, rows = weighed.share(part, whole)
            return Share(value, rows / (figures.design_effect or 1))

        return Rates(
            flagged=share(flagged, everyone),
            recall=share(flagged, members),
            precision=share(members, flagged),
            false_alarms=share(flagged, ~members),
            errors=share(true != given, everyone),
            specificity=share(~flagged, ~members),
            negative_predictive_value=share(~members, ~flagged),
            prevalence=share(members, everyone),
        )

    def values(self, *names: str) -> dict[str, float | None]:
        return {name: getattr(self, name).value for name in names}

    def figures(self) -> dict[str, Figure | None]:
        """Every share, and the lift: how many times commoner the class is among flagged rows than among all."""
        shares: dict[str, Share] = vars(self)
        found = {name: None if s.value is None else Figure(s.value, *s.bounds()) for name, s in shares.items()}
        precision, prevalence = found["precision"], self.prevalence.value
        # The prevalence rests on all rows, so nearly all of the doubt is in the precision.
        lift = Figure(*(each / prevalence for each in precision)) if precision and prevalence else None
        if lift and self.flagged.value:
            # No more than all of the class can be caught.
            lift = lift._replace(high=max(min(lift.high, 1 / self.flagged.value), lift.value))
        return found | {"lift": lift}
