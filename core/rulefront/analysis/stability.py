"""How much of a rule set comes back when it is learned again from other rows."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Features
from rulefront.data.task import CLASSIFICATION
from rulefront.learners.training import Training
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.limits import BUDGET_MARGIN, FLOOR_MARGIN
from rulefront.rules.regions import Interval, box_of
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.search.constraining import fitted, with_first
from rulefront.search.dial import Dial
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import Solution
from rulefront.search.trials import configured, ensemble_for, forest_to_explain

RESAMPLES = 20
RESAMPLE_SHARE = 0.8
_HALVINGS = 5


class RuleBodies:
    """Compares rules after cutting each numeric column at its quantiles (Margot and Luta 2021)."""

    def __init__(self, features: Features, bins: int = 10) -> None:
        levels = np.arange(1, bins) / bins
        features = features.codes_apart
        self._cuts = {
            column.name: np.quantile(cells[~np.isnan(cells)], levels)
            for column, cells in zip(features.columns, features.matrix, strict=True)
            if not column.categorical and not np.isnan(cells).all()
        }

    def of(self, rule: Rule) -> Hashable:
        box = box_of(rule.premises)
        if box is None:
            return frozenset(rule.premises)
        return frozenset(
            (column, self._binned(column, region) if isinstance(region, Interval) and column in self._cuts else region)
            for column, region in box.items()
        )

    def overlap(self, first: RuleSet, second: RuleSet) -> float:
        """The Dice-Sørensen index of the two sets' bodies, Else left out."""
        a, b = ({self.of(rule) for rule in ruleset.rules if rule.premises} for ruleset in (first, second))
        return 2 * len(a & b) / max(len(a) + len(b), 1)

    def _binned(self, column: str, interval: Interval) -> tuple[int, ...]:
        return tuple(self._cuts[column].searchsorted([interval.low, interval.high], "right").tolist())


@dataclass(frozen=True)
class Recurrence:
    """The share of refits that use each of a set's columns, and that hold each of its rules (None for Else)."""

    columns: dict[str, float]
    rules: list[float | None]


class Refitter:
    """Learns a solution again, with its parameters, on parts of the training rows. The ensemble is refitted too."""

    def __init__(self, problem: Problem, solution: Solution, tuned: Ensemble | None) -> None:
        self._problem = problem
        self._ruleset = solution.ruleset
        self._learner = configured(solution.method, problem.settings, solution.params)
        self._ensemble = ensemble_for(solution.method, problem, tuned)
        self._rows = problem.row_numbers["train"]
        self._bodies = RuleBodies(problem.learning.features)

    def recurrence(self) -> Recurrence:
        samples = (self._parts((RESAMPLE_SHARE, 1 - RESAMPLE_SHARE), draw)[0] for draw in range(RESAMPLES))
        refits = [self._refit(rows) for rows in samples]
        columns = Counter(column for refit in refits for column in refit.columns)
        rules = Counter(key for refit in refits for key in {self._key(rule, refit) for rule in refit.rules})
        return Recurrence(
            {column: columns[column] / RESAMPLES for column in self._ruleset.columns},
            [rules[self._key(r, self._ruleset)] / RESAMPLES if r.premises else None for r in self._ruleset.rules],
        )

    def stability(self) -> float:
        """The mean overlap between sets learned on two halves of the rows."""
        halvings = (self._parts((0.5, 0.5), draw) for draw in range(_HALVINGS))
        pairs = ([self._refit(half) for half in halves] for halves in halvings)
        return float(np.mean([self._bodies.overlap(*pair) for pair in pairs]))

    def _key(self, rule: Rule, ruleset: RuleSet) -> Hashable:
        """An amount never comes back exactly, so only its rule's body must, and in a sum the way that it points."""
        if ruleset.task == CLASSIFICATION:
            return self._bodies.of(rule), rule.label
        return self._bodies.of(rule), ruleset.way.rules_compete or float(rule.label) > 0

    def _parts(self, shares: Sequence[float], draw: int) -> list[np.ndarray]:
        dataset, rows = self._problem.dataset, self._rows
        parts = dataset.shuffler.parts(rows, shares, self._problem.settings.seed + draw)
        # A learner needs all classes, so one that a part lacks joins it whole.
        return [np.union1d(part, rows[~np.isin(dataset.y[rows], dataset.y[part])]) for part in parts]

    def _refit(self, rows: np.ndarray) -> RuleSet:
        return self.learned_on(self._problem.learning_on(rows))

    def learned_on(self, training: Training) -> RuleSet:
        if self._ensemble is not None and self._learner.method.base == "ensemble" and not training.has_forest:
            training.attach(forest_to_explain(self._ensemble.refitted(training)))
        learned, settings = fitted(self._learner, training), self._problem.settings
        if settings.goal is None:
            return with_first(learned.ruleset, training)
        dial = Dial(learned, training, settings.goal, settings.axes)
        return dial.finished(dial.cut(FLOOR_MARGIN, BUDGET_MARGIN), settings.simplify).ruleset


def predictivity(train: Metrics, held_out: Metrics) -> float | None:
    """The share of the errors of always predicting the training majority that the rules avoid, at least 0.

    For amounts it is R², which is that share of the mean's squared error.
    """
    if held_out.r2 is not None:
        return max(held_out.r2, 0.0)
    majority = int(np.sum(train.confusion, axis=1).argmax())
    baseline_error = 1 - sum(held_out.confusion[majority]) / held_out.rows
    return max(1 - (1 - held_out.accuracy) / baseline_error, 0.0) if baseline_error else None


def simplicities(lengths: Mapping[str, int]) -> dict[str, float | None]:
    """The least total length among the sets compared, over each set's own."""
    least = min(filter(None, lengths.values()), default=0)
    return {name: least / length if length else None for name, length in lengths.items()}


def interpretability(parts: Iterable[float | None]) -> float | None:
    """The mean of predictivity, stability and simplicity, if all are known."""
    values = list(parts)
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if len(known) == len(values) else None
