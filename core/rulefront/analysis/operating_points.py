"""What a set flags, catches and loses as its cut-off moves, and the set that stands at each point."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from rulefront.data.labels import Label
from rulefront.learners.finishing import tidied
from rulefront.metrics.axes import COST
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.rules.cutoffs import risks, rule_risks, with_cutoff
from rulefront.rules.ruleset import RuleSet
from rulefront.search.comparison import Comparison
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

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> points = operating_points(result)
    >>> points[0].flagged < points[-1].flagged == 1, len(result.with_rules(points[0].ruleset, "Strict").own)
    (True, 1)
    """
    solution = solution or comparison.recommended or comparison.nearest or comparison.solutions[0]
    return points_of(solution.ruleset, comparison.rows_context, positive)


def points_of(ruleset: RuleSet, context: Context, positive: Label | None = None) -> list[OperatingPoint]:
    problem = context.problem
    rows, classes, settings = problem.parts["validation"], problem.dataset.classes, problem.settings
    at = problem.positive if positive is None else position_of(positive, classes)
    # Costs are those of missing one class, and say nothing of flagging another.
    costs = settings.costs if at == problem.positive else None
    axes = replace(settings.axes, score="recall", costs=costs, positive=classes[at])
    positive = ruleset.classes[position_of(classes[at], ruleset.classes)]
    found = risks(ruleset, positive, rows.rows)
    by_rule = np.empty(0) if ruleset.way.reads_all else rule_risks(ruleset, positive)
    levels, operating = falling_levels(found), Operating(rows, axes)
    flags = operating.flags(operating.sums(found, levels))
    wanted = np.linspace(0, 1, _MOST_POINTS) ** 2 if len(levels) > _MOST_POINTS else flags.flagged
    places = np.unique(flags.flagged.searchsorted(wanted - 1e-12).clip(max=len(levels) - 1)).tolist()

    deciding = {*range(1, len(ruleset) + 1), *rows.decide(ruleset)[0].tolist()}

    def build(place: int) -> RuleSet:
        moved = with_cutoff(ruleset.with_schema(None), positive, level_after(levels, place), levels[place])
        return tidied(moved, problem.training, settings.simplify)

    def cost(place: int) -> float | None:
        if costs is None:
            return None
        given = rows.decide(with_cutoff(ruleset, positive, level_after(levels, place), levels[place]))[1]
        return replace(axes, score=COST).shown(Confusions.of_answers(rows, given))

    return [
        OperatingPoint(
            float(levels[place]),
            tuple(n for n in np.flatnonzero((by_rule >= levels[place]) & (by_rule < above)).tolist() if n in deciding),
            float(flags.flagged[place]),
            float(flags.recall[place]),
            float(flags.precision[place]) if flags.flagged[place] else None,
            cost(place),
            partial(build, place),
        )
        for place, above in zip(places, [np.inf, *levels[places]], strict=False)
    ]
