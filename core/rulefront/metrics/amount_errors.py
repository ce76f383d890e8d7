"""How far a set's amounts are from the true ones, and how the true ones are spread under each rule."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rulefront.metrics.dependence import design_effect
from rulefront.metrics.judged import JudgedAmounts
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import explained

SPREAD_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True, kw_only=True)
class AmountErrors:
    """`r2`, `rmse` and `mae` go by weight, as does `within_range`, the share of rows that lie in their range.

    `variance` and `deviation` are the squared and the absolute error of the best single amount for all these rows.
    `noise` has the standard error of each score's logarithm, where that of R² is of 1 - R².
    """

    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    within_range: float | None = None
    variance: float | None = None
    deviation: float | None = None
    noise: dict[str, float] | None = None

    @property
    def stated_r2(self) -> float | None:
        """None if the amounts do not vary. `r2` is then 0 or 1, as in scikit-learn, only so that sets can be ranked."""
        return self.r2 if self.variance else None

    @staticmethod
    def of_amounts(rows: LabelledRows, given: np.ndarray, within: np.ndarray | None = None) -> "AmountErrors":
        truth, shares = rows.true_amounts, rows.shares
        misses, offsets = np.abs(given - truth), truth - shares @ truth
        squared, variance = float(shares @ misses**2), float(shares @ offsets**2)
        varies = np.ptp(truth[shares > 0]) > 0
        median = np.quantile(truth, 0.5, weights=shares, method="inverted_cdf")

        def relative(values: np.ndarray) -> np.ndarray:
            return shares * (values / (shares @ values) - 1) if values.any() else 0 * shares

        def noise(parts: np.ndarray) -> float:
            # Groups are independent of each other, where their rows are not.
            return float(np.linalg.norm(parts) * design_effect(parts * len(parts), rows.y, rows.groups) ** 0.5)

        return AmountErrors(
            r2=explained(squared, variance if varies else 0.0),
            rmse=squared**0.5,
            mae=float(shares @ misses),
            within_range=None if within is None else float(shares @ within),
            variance=variance if varies else 0.0,
            deviation=float(shares @ np.abs(truth - median)),
            noise={
                "r2": noise(relative(misses**2) - relative(offsets**2)),
                "rmse": noise(relative(misses**2)) / 2,
                "mae": noise(relative(misses)),
            },
        )

    @staticmethod
    def named_in(figures: dict[str, Any]) -> "AmountErrors":
        """From a model's figures by name."""
        return AmountErrors(**{field.name: figures.get(field.name) for field in fields(AmountErrors)})


@dataclass(frozen=True, kw_only=True)
class Spreads:
    """By rule, and last for a tree's fallback: figures of the rows that it acts on, or None if none has weight.

    `spreads` has the true amounts at `SPREAD_SHARES`, `rule_means` their mean, `rule_errors` the mean absolute error
    of the set on them, and `rule_within` the share of them in their range.
    """

    spreads: list[list[float] | None] | None = None
    rule_means: list[float | None] | None = None
    rule_errors: list[float | None] | None = None
    rule_within: list[float | None] | None = None

    @staticmethod
    def of(judged: JudgedAmounts) -> "Spreads":
        ruleset, rows, way = judged.ruleset, judged.rows, judged.ruleset.way
        numbers = [*range(1, len(ruleset) + 1), *([] if way.ends_in_else else [0])]
        masks = (judged.decisions.rule == n if way.rules_compete else way.rows_behind(n, rows.rows) for n in numbers)
        truth, shares = rows.true_amounts, rows.shares
        members = [own[shares[own] > 0] for own in map(np.flatnonzero, masks)]

        def means(values: np.ndarray) -> list[float | None]:
            return [float(np.average(values[own], weights=shares[own])) if len(own) else None for own in members]

        def spread(own: np.ndarray) -> list[float]:
            weights = None if rows.worth.weights is None else shares[own]
            return np.quantile(truth[own], SPREAD_SHARES, weights=weights, method="inverted_cdf").tolist()

        return Spreads(
            spreads=[spread(own) if len(own) else None for own in members],
            rule_means=means(truth),
            rule_errors=means(np.abs(judged.answers - truth)),
            rule_within=means(judged.within),
        )
