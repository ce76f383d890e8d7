"""Whether a set's probabilities come true: rows grouped by their probability of a class, and the share that has it."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binom

from rulefront.analysis.scope import require
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import wilson_interval
from rulefront.rules.ruleset import RuleSet

_MOST_BANDS = 10
_ROWS_FOR_A_BAND = 25


@dataclass(frozen=True)
class Band:
    """`hits` of these `rows` have the class. Its mean probability is `predicted`, and its share is `observed`.

    Those two go by weight. `design_effect` of the rows tell as much as one that stands alone.
    """

    predicted: float
    hits: int
    rows: int
    observed: float
    design_effect: float = 1.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.observed * self.rows, self.rows, self.design_effect)


@dataclass(frozen=True)
class Calibration:
    bands: tuple[Band, ...]

    @property
    def gap(self) -> float:
        """The mean distance between what is predicted and what is observed, over the rows."""
        gaps = [abs(band.observed - band.predicted) for band in self.bands]
        return float(np.average(gaps, weights=[band.rows for band in self.bands]))

    @property
    def beyond_chance(self) -> bool:
        """Whether some band is further off than true probabilities would leave any, 19 times in 20."""
        sizes = [band.rows / band.design_effect for band in self.bands]
        apart = [
            (round(b.observed * n, 9), max(round(n), 1), b.predicted) for b, n in zip(self.bands, sizes, strict=True)
        ]
        tails = (min(binom.cdf(np.ceil(k), n, p), binom.sf(np.floor(k) - 1, n, p)) for k, n, p in apart)
        return bool(min(tails) < 0.025 / len(self.bands))


def calibration_on(ruleset: RuleSet, rows: LabelledRows, positive: int) -> Calibration:
    """`positive` is a position in the rows' classes. Bands are of about equal size, and never split equal rows."""
    require("calibration", ruleset.task)
    chances = ruleset.predict_proba(rows.rows)[:, rows.positions_of(ruleset) == positive].sum(axis=1).clip(0, 1)
    _, level, sizes = np.unique(chances.round(9), return_inverse=True, return_counts=True)
    count = int(np.clip(len(rows) // _ROWS_FOR_A_BAND, 2, _MOST_BANDS))
    middles = sizes.cumsum() - sizes / 2
    band = np.arange(len(sizes)) if len(sizes) <= count else (middles * count // len(rows)).astype(np.intp)
    members = (band[level] == number for number in np.unique(band))
    hit, weights = rows.y == positive, np.ones(len(rows)) if rows.worth.weights is None else rows.worth.weights

    def band_of(own: np.ndarray) -> Band:
        predicted, observed = (float(np.average(each[own], weights=weights[own])) for each in (chances, hit))
        uneven = float(np.mean(weights[own] ** 2) / np.mean(weights[own]) ** 2)
        return Band(predicted, int(hit[own].sum()), int(own.sum()), observed, uneven * rows.design_effect(hit, own))

    return Calibration(tuple(band_of(own) for own in members if weights[own].any()))
