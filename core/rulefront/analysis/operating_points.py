"""What a set flags, catches and loses as its cut-off moves, and the set that stands at each point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from rulefront.analysis.scope import require
from rulefront.data.labels import Label, as_text
from rulefront.learners.finishing import tidied
from rulefront.metrics.axes import COST
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.cutoffs import risks, rule_risks, with_cutoff
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.search.comparison import Comparison
from rulefront.search.constraining import keeps, with_first
from rulefront.search.context import Context
from rulefront.search.records import Solution

_MOST_POINTS = 100


@dataclass(frozen=True)
class OperatingPoint:
    """The rows of `risk` or more are flagged. That is a rule's probability, or a set's points, total or lead.

    `rules` are the numbers of those that flag here and at no stricter point; 0 is a tree's fallback. `cost` is per
    row, in a run with costs.
    """

    risk: float
    rules: tuple[int, ...]
    flagged: float
    recall: float
    precision: float | None
    cost: float | None
    build: Callable[[], RuleSet] = field(repr=False, compare=False)

    @cached_property
    def ruleset(self) -> RuleSet:
        return self.build()


def operating_points(
    comparison: Comparison, solution: Solution | None = None, positive: Label | None = None
) -> list[OperatingPoint]:
    """The strictest first, by default for the recommended set and the run's class of interest, or else the rarest.

    The figures are on the validation rows or, in a cross-validated run, the training rows. Test rows play no part.
    If the set keeps the run's constraints, so does every point.

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> points = operating_points(result)
    >>> points[0].flagged < points[-1].flagged == 1, len(result.with_rules(points[0].ruleset, "Strict").own)
    (True, 1)
    """
    solution = solution or comparison.recommended or comparison.nearest or comparison.solutions[0]
    return points_of(solution.ruleset, comparison.rows_context, positive)


def points_of(ruleset: RuleSet, context: Context, positive: Label | None = None) -> list[OperatingPoint]:
    require("cutoff", ruleset.task)
    problem = context.problem
    rows, classes, settings = problem.parts["validation"], problem.dataset.classes, problem.settings
    at = problem.positive if positive is None else position_of(positive, classes)
    # Costs are those of missing one class, and say nothing of flagging another.
    costs = settings.costs if at == problem.positive else None
    axes = replace(settings.axes, score="recall", costs=costs, positive=classes[at])
    positive = ruleset.classes[position_of(classes[at], ruleset.classes)]
    ruleset, training = ruleset.with_schema(None), problem.training
    bound = bool(training.constraints) and keeps(ruleset, training)
    first = training.constraints.first * bound
    found, by_rule, shown = _risks_after(first, ruleset, positive, rows)
    levels, operating = falling_levels(found[found > -np.inf]), Operating(rows, axes)
    flags = operating.flags(operating.sums(found, levels))
    wanted = np.linspace(0, 1, _MOST_POINTS) ** 2 if len(levels) > _MOST_POINTS else flags.flagged
    places = np.unique(flags.flagged.searchsorted(wanted - 1e-12).clip(max=len(levels) - 1)).tolist()

    deciding = {*range(1, len(ruleset) + 1), *rows.decide(ruleset)[0].tolist()}

    def moved(place: int, simplify: bool | None = None) -> RuleSet:
        """Unless `simplify` is given, the probabilities are not counted anew."""
        cut = with_cutoff(ruleset, positive, level_after(levels, place), levels[place])
        cut = replace(cut, rules=cut.rules[len(first) :])
        cut = cut if simplify is None else tidied(cut, training, simplify)
        return with_first(cut, training) if first else cut

    def build(place: int) -> RuleSet:
        tidy = moved(place, settings.simplify)
        return tidy if not bound or keeps(tidy, training) else moved(place, simplify=False)

    def cost(place: int) -> float | None:
        if costs is None:
            return None
        return replace(axes, score=COST).shown(Confusions.of_answers(rows, rows.decide(moved(place))[1]))

    if bound and set(training.constraints.directions) & set(ruleset.columns):
        places = [place for place in places if keeps(moved(place), training)]
    return [
        OperatingPoint(
            shown.get(levels[place], float(levels[place])),
            tuple(n for n in np.flatnonzero((by_rule >= levels[place]) & (by_rule < above)).tolist() if n in deciding),
            float(flags.flagged[place]),
            float(flags.recall[place]),
            float(flags.precision[place]) if flags.flagged[place] else None,
            cost(place),
            partial(build, place),
        )
        for place, above in zip(places, [np.inf, *levels[places]], strict=False)
    ]


def _risks_after(
    first: Sequence[Rule], ruleset: RuleSet, positive: Label, rows: LabelledRows
) -> tuple[np.ndarray, np.ndarray, dict[float, float]]:
    """By row and by rule, with what the `first` rules flag above all others and what they clear at minus infinity.

    That top level is no probability, so the third gives the one to show for it.
    """
    found, free = risks(ruleset, positive, rows.rows).astype(float), np.ones(len(rows), dtype=bool)
    by_rule = np.empty(0) if ruleset.way.reads_all else rule_risks(ruleset, positive)
    masks = [rows.rows.mask(rule.premises) for rule in first]
    for mask in masks:
        free &= ~mask
    top = float(found.max(where=free, initial=found.min()) if ruleset.way.reads_all else 1) + 1
    fixed = np.array([top if as_text(rule.label) == as_text(positive) else -np.inf for rule in first])
    for mask, risk in zip(masks[::-1], fixed[::-1], strict=True):
        found[mask] = risk
    if ruleset.way.reads_all:
        return found, by_rule, {}
    own = slice(1, 1 + len(first))
    shown = {top: float(by_rule[own].min(where=fixed == top, initial=1))}
    by_rule[own] = fixed
    return found, by_rule, shown
