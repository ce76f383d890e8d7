"""What the user must be told of how a result stands to the limits that they set."""

import math

from rulefront.data.wording import counted
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.limits import Limits
from rulefront.metrics.rates import Rates
from rulefront.metrics.scores import Z_95
from rulefront.search.records import Solution
from rulefront.search.settings import Settings


def goal_cautions(settings: Settings, best: Solution | None, nearest: Solution | None, any_set: bool) -> list[str]:
    limits, positive = settings.limits, settings.class_of_interest
    if limits and nearest:
        return [nearest_line(limits, nearest)]
    if best is None:
        return [f'No set flags any row as "{positive}", so none is recommended.'] * any_set
    cautions = []
    if settings.goal and settings.goal.shortfall_of_margins(best.validation):
        cautions.append("The recommended rules meet the limits with nothing to spare, and may miss them on new rows.")
    if settings.goal:
        cautions += _perfect_floors(settings.goal, best.validation)
    if settings.goal and 0 < settings.goal.shortfall(best.test, -Z_95) < math.inf:
        does = rates_phrase(best.test, settings.goal)
        cautions.append(f"On the test rows the recommended set {does}, which misses the limits beyond chance.")
    return cautions


def nearest_line(limits: Limits, nearest: Solution) -> str:
    in_training = not limits.shortfall(nearest.validation) and limits.shortfall(nearest.train)
    where, figures = ("training", nearest.train) if in_training else ("validation", nearest.validation)
    does = f" and, in {where}, {rates_phrase(figures, limits)}" if limits.score else ""
    return (
        f"No rules were found that {limits}, so none are recommended. Nearest comes {nearest.id}, which has "
        f"{counted(nearest.train.rules, 'rule')}{does}."
    )


def _perfect_floors(limits: Limits, figures: Confusions) -> list[str]:
    assert limits.positive is not None
    rates = Rates.of(figures, position_of(limits.positive, figures.classes))
    floors = (("recall", limits.min_recall, rates.recall), ("precision", limits.min_precision, rates.precision))
    return [
        f"No number of rows can promise a {name} of 100%. On new rows it may be as low as {share.bounds()[0]:.1%}."
        for name, floor, share in floors
        if floor == 1
    ]


def rates_phrase(figures: Confusions, limits: Limits) -> str:
    assert limits.positive is not None
    rates = Rates.of(figures, position_of(limits.positive, figures.classes))
    flagged, recall, precision = (f"{s.value or 0:.1%}" for s in (rates.flagged, rates.recall, rates.precision))
    return f'flags {flagged} of rows, catches {recall} of "{limits.positive}" and is right on {precision} of its flags'
