"""What rule sets lose when values are missing: blanked at random, or a whole column at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rulefront.analysis.blanking import blanked, draws
from rulefront.analysis.stability import Refitter
from rulefront.data.features import Features
from rulefront.errors import InputError, unknown_name
from rulefront.learners.training import Training
from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.axes import Axes
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.ruleset import RuleSet
from rulefront.search.comparison import Comparison
from rulefront.search.context import Context
from rulefront.search.records import OWN_RULES, Solution
from rulefront.validation.stratified import stratified_sample

SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
MASKS = 5
_MOST_ROWS = 10_000
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Curve:
    """For each share blanked, the mean score over the masks, and the least and greatest.

    `answered` has the mean share of rows that the set decides. It is None for a set that decides them all.
    """

    shares: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]
    answered: list[float] | None = None


@dataclass(frozen=True)
class Robustness:
    """One set's scores on `rows` rows: balanced accuracies, costs per row in a run with costs, or R² for amounts.

    `without` has the score when a column is missing throughout, the worst first. `incomplete` is None for a set
    that was not learned again.
    """

    solution: str
    rows: int
    original: float
    mixed: Curve
    incomplete: Curve | None
    without: dict[str, float]


def robustness(
    comparison: Comparison,
    solutions: Sequence[Solution | RuleSet] | Solution | RuleSet | None = None,
    *,
    part: str = "test",
    shares: Sequence[float] = SHARES,
    incomplete: bool = True,
) -> list[Robustness]:
    """Score each solution or rule set, by default each method's pick, with the same values blanked for all.

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> (found,) = robustness(result, shares=[0, 0.5], incomplete=False)
    >>> found.mixed.mean[0] == found.original > found.mixed.mean[1]
    True
    """
    context = comparison.rows_context
    trial = BlankingTrial(context, part, shares)
    if solutions is None:
        solutions = comparison.picks()
    elif isinstance(solutions, Solution | RuleSet):
        solutions = [solutions]
    return [
        Robustness(
            solution.id,
            len(trial.rows),
            trial.score(solution.ruleset, trial.rows),
            trial.mixed(solution.ruleset),
            trial.incomplete(solution) if incomplete else None,
            trial.without_each_column(solution.ruleset),
        )
        for solution in (each if isinstance(each, Solution) else context.own_solution(each) for each in solutions)
    ]


def lead_by_chance(solutions: Sequence[Solution], part: str, axes: Axes) -> float:
    """About the lead that the luck of these rows can give one set: half the width of a score's 95% interval."""
    intervals = np.array([axes.interval(getattr(solution, part)) for solution in solutions])
    return float(np.median(np.diff(intervals))) / 2


class BlankingTrial:
    """One part of a run's rows, or a sample of a large one, under masks that rest on the run's seed alone."""

    def __init__(self, context: Context, part: str, shares: Sequence[float] = SHARES) -> None:
        self._context, self._problem, self._settings = context, context.problem, context.problem.settings
        if part not in self._settings.design.held_out_parts:
            raise InputError(unknown_name("held-out part", part, self._settings.design.held_out_parts))
        if not len(shares) or not all(0 <= share <= 1 for share in shares):
            raise InputError("The shares of values to blank must be one or more numbers from 0 to 1.")
        self.shares = sorted({float(share) for share in shares})
        self.axes = self._settings.axes_for_any_set
        self._trainings: dict[tuple[float, bool], Training] = {}
        self.rows = self._problem.dataset.rows(self._sample(part))

    @cached_property
    def training_rows(self) -> np.ndarray:
        """Those on which sets are learned again."""
        return self._sample("train")

    def score(self, ruleset: RuleSet, rows: LabelledRows) -> float:
        return self._scored(ruleset, ruleset.decide(rows.rows), rows)

    def _scored(self, ruleset: RuleSet, decisions: Decisions, rows: LabelledRows) -> float:
        """A row that is left undecided counts as an error: the set's guess for it is never given."""
        if decisions.amounts is not None:
            if (r2 := AmountErrors.of_amounts(rows, decisions.amounts[0]).stated_r2) is None:
                raise InputError("These rows all have the same amount, so they have no R² that blanks could lower.")
            return r2
        given = rows.positions_of(ruleset)[decisions.label]
        if decisions.answered is not None:
            given = np.where(decisions.answered, given, (rows.y + 1) % len(rows.classes))
        return self.axes.shown(Confusions.of_answers(rows, given))

    def masked(self, share: float) -> LabelledRows:
        return self._with(blanked(self.rows.features, share, self._settings.seed))

    def mixed(self, ruleset: RuleSet) -> Curve:
        """The set as it is, on rows with gaps."""
        return self._curve([ruleset] * len(self.shares))

    def incomplete(self, solution: Solution) -> Curve | None:
        """The set learned again, with its parameters, on training rows that have the same share blanked."""
        if solution.method == OWN_RULES:
            return None
        refitter = Refitter(self._problem, solution, self._context.ensemble)
        # Sets that explain the same ensemble share its refits.
        on_tuned = self._settings.needs_tuned_ensemble(solution.method)
        learned = [refitter.learned_on(self._gappy(s, on_tuned)) if s else solution.ruleset for s in self.shares]
        return self._curve(learned)

    def without_each_column(self, ruleset: RuleSet) -> dict[str, float]:
        names, scores = ruleset.columns, dict[str, float]()
        blanks = np.eye(len(names), dtype=bool)[:, :, None]
        for start in range(0, len(names), MASKS):
            found = self._under(ruleset, blanks[start : start + MASKS])
            scores |= {name: score for name, (score, _) in zip(names[start:], found, strict=False)}
        return dict(sorted(scores.items(), key=lambda item: item[1], reverse=self.axes.lower_is_better))

    def _gappy(self, share: float, on_tuned: bool) -> Training:
        def blank(features: Features) -> Features:
            # Taking the rows afresh forgets the categories that are blanked everywhere.
            return blanked(features, share, self._settings.seed + MASKS).take(np.arange(len(features)))

        if (share, on_tuned) not in self._trainings:
            self._trainings[share, on_tuned] = self._problem.learning_on(self.training_rows, altered=blank)
        return self._trainings[share, on_tuned]

    def _curve(self, rulesets: Sequence[RuleSet]) -> Curve:
        def under_masks(ruleset: RuleSet, share: float) -> list[tuple[float, float]]:
            """The first mask is that of `masked`."""
            places = [self.rows.features.positions[name] for name in ruleset.columns]
            masks = [drawn[places] < share for drawn in self._draws]
            return self._under(ruleset, masks) if share else self._under(ruleset, masks[:1]) * MASKS

        found = np.array(list(map(under_masks, rulesets, self.shares)))
        scores, answered = found[..., 0], found[..., 1].mean(axis=1)
        low, high = scores.min(axis=1), scores.max(axis=1)
        mean = scores.mean(axis=1).clip(low, high).tolist()
        return Curve(self.shares, mean, low.tolist(), high.tolist(), answered.tolist() if answered.min() < 1 else None)

    def _under(self, ruleset: RuleSet, masks: Iterable[np.ndarray]) -> list[tuple[float, float]]:
        """By mask of the set's own columns, the score and the share answered. One pass over the rules serves all."""
        own, size, found = self.rows.features.only(ruleset.columns), len(self.rows), []
        every = ruleset.decide(Features(own.columns, np.hstack([np.where(m, np.nan, own.matrix) for m in masks])))
        for start in range(0, len(every.rule), size):
            parts = (every.rule, every.label, every.cost, None, every.answered, every.amounts)
            cut: list[Any] = [None if part is None else part[..., start : start + size] for part in parts]
            decisions = Decisions(*cut)
            answered = 1.0 if decisions.answered is None else float(decisions.answered.mean())
            found.append((self._scored(ruleset, decisions, self.rows), answered))
        return found

    @cached_property
    def _draws(self) -> list[np.ndarray]:
        return [draws(self.rows.features, self._settings.seed + mask) for mask in range(MASKS)]

    def _with(self, features: Features) -> LabelledRows:
        return LabelledRows(features, self.rows.y, self.rows.classes, worth=self.rows.worth, amounts=self.rows.amounts)

    def _sample(self, part: str) -> np.ndarray:
        dataset, rows = self._problem.dataset, self._problem.row_numbers[part]
        most = min(_MOST_ROWS, _MOST_CELLS // len(dataset.features.columns))
        return rows[stratified_sample(dataset.y[rows], most, self._settings.seed)]
