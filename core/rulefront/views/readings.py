"""Sentences on how to read the sets that do not stop at the first match."""

from rulefront.data.labels import as_text
from rulefront.data.wording import counted
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.ruleset import RuleSet

GRADES_LINE = (
    "Each condition has a worth if met and if not. ALL OF is halfway between its parts' mean and least, and ANY OF "
    "between their mean and greatest. The class with the highest score wins."
)


def total_line(ruleset: RuleSet) -> str:
    """How the totals of an additive set decide. Empty for other sets."""
    sums = ruleset.sums
    if sums is None:
        return ""
    if sums.against is None:
        adding = "points, and turn them into its total" if sums.per_point else "weights"
        return f"Add up each class's {adding}. The greatest total wins."
    outcomes = f"“{as_text(sums.scored[0])}”; otherwise “{as_text(sums.against)}”."
    if not sums.per_point:
        return f"Add up the weights. A total above 0 means {outcomes}"
    *terms, last = ruleset.rules
    needed = sums.points_needed(last.weights[0])
    if terms and all(term.weights == (1,) for term in terms):
        return f"At least {needed} of these {len(terms)} means {outcomes}"
    return f"Add up the points. {counted(needed, 'point')} or more means {outcomes}"


def nearest_line(ruleset: RuleSet) -> str:
    """What becomes of a row that matches no rule. Empty where Else takes it."""
    nearest = ruleset.nearest
    if nearest is None:
        return ""
    where = "whose box it is nearest to" if nearest.by == "box" else "of whose conditions it meets the greatest share"
    doubts = {
        f"no rule is at least {nearest.floor:.0%} met": nearest.floor,
        f"the best class leads by under {nearest.margin:.0%} of a rule": nearest.margin,
    }
    abstaining = " or ".join(doubt for doubt, applies in doubts.items() if applies)
    sentence = f"A row that matches no rule goes to the rule {where}."
    return f"{sentence} It stays undecided if {abstaining}." if abstaining else sentence


def reading_line(ruleset: RuleSet) -> str:
    """How any set decides."""
    if ruleset.reads_all:
        return total_line(ruleset) or GRADES_LINE
    return f"The first rule that a row meets decides it. {nearest_line(ruleset)}".strip()


def abstention_line(metrics: Metrics) -> str:
    """Empty for a set that always answers."""
    if metrics.answered is None:
        return ""
    right = "" if metrics.accuracy_answered is None else f", and is right on {metrics.accuracy_answered:.1%} of those"
    return f"It answers {metrics.answered:.1%} of these rows{right}. Its scores are those of answering them all."
