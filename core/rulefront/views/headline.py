"""The recommendation in words: what to expect of it, and how it stands against the ensemble."""

from collections.abc import Sequence

from rulefront.data.task import CLASSIFICATION, REGRESSION
from rulefront.data.wording import counted
from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.limits import CLEARED, RECALL
from rulefront.rules.amount_text import rough_text
from rulefront.search.amount_estimate import pooled_r2
from rulefront.search.comparison import Comparison
from rulefront.search.estimate import Estimate
from rulefront.search.goals import rates_phrase
from rulefront.search.records import EnsembleRecord, Solution
from rulefront.search.settings import OWN_MODEL
from rulefront.views.amount_figures import pooled_figure
from rulefront.views.wording import ensemble_title, method_title


def headline(comparison: Comparison) -> list[str]:
    """Sentences, the recommendation first. Empty if no set was learned."""
    best, estimate, axes = comparison.recommended, comparison.estimate, comparison.settings.axes
    if best is None or estimate is None:
        return []
    figure = axes.format(estimate.score)
    expected = {
        COST: f"a cost of {figure} a row",
        RECALL: f'to catch {figure} of "{axes.positive}"',
        CLEARED: f"to clear {figure} of rows",
        "r2": f"an R² of {figure}",
    }.get(axes.score, f"{figure} balanced accuracy")
    lines = [
        f"Recommended: {method_title(best.method)}, with {size_phrase(best)}.",
        f"Expect {expected} on new cases (95% interval {axes.format(estimate.low)} to {axes.format(estimate.high)}).",
    ]
    lines += [_saving(comparison, best, estimate), misses_line(best, estimate), _limits_kept(comparison, best)]
    lines += [_reference(comparison, best, estimate), _alike(comparison), _why_not_higher(comparison)]
    return [line for line in lines if line]


def cautions(comparison: Comparison) -> list[str]:
    """For a reader who never sees the ids by which the command line names a set."""
    if (nearest := comparison.nearest) is None:
        return list(comparison.cautions)
    return [text.replace(nearest.id, f"a set by {method_title(nearest.method)}") for text in comparison.cautions]


def size_phrase(solution: Solution) -> str:
    train = solution.train
    search = f" ({train.conditions_checked:.1f} conditions checked to find the rule)" if train.must_be_searched else ""
    return f"{counted(train.rules, 'rule')} and CREP {train.micro_crep:.2f}{search}"


def misses_line(solution: Solution, estimate: Estimate) -> str:
    """What an R² means in the target's own units, on the rows of the estimate. Empty for classes."""
    parts = [getattr(solution, part) for part in estimate.parts]
    if parts[0].mae is None:
        return ""
    miss, plain, within = (pooled_figure(parts, name) for name in ("mae", "deviation", "within_range"))
    return (
        f"On held-out rows it typically misses by {rough_text(miss)} (mean absolute error), against "
        f"{rough_text(plain)} without rules, and its ranges hold {within:.0%} of them."
    )


def _saving(comparison: Comparison, best: Solution, estimate: Estimate) -> str:
    axes = comparison.settings.axes
    if axes.score != COST:
        return ""
    answer, plain = axes.without_rules(comparison.typical(best))
    if plain <= estimate.score:
        return ""
    saved = f"{axes.format(plain - estimate.score)} a row ({1 - estimate.score / plain:.0%})"
    return f"That is {saved} less than {answer}, which costs {axes.format(plain)}."


def _limits_kept(comparison: Comparison, best: Solution) -> str:
    """On all the rows that the rules did not learn from."""
    limits = comparison.settings.goal
    if limits is None:
        return ""
    held_out = best.validation.pooled(best.test)
    if comparison.settings.axes.score == CLEARED and best.is_cross_validated:
        # The estimate has the share that this very set clears, and the folds' share flagged would not add up with it.
        recall = Axes(RECALL, positive=limits.positive).text(held_out)
        return f'On held-out rows it catches {recall} of "{limits.positive}".'
    return f"On held-out rows it {rates_phrase(held_out, limits)}."


def _reference(comparison: Comparison, best: Solution, estimate: Estimate) -> str:
    """The ensemble on the estimate's rows. The user's model may have learned from any but those of a test file."""
    record, axes, design = comparison.ensemble, comparison.settings.axes, comparison.settings.design
    if record is None or record.test is None:
        return ""
    if record.kind != OWN_MODEL:
        figure = axes.format(_REACHED[axes.task](comparison, best, record, estimate.parts))
        limited = ", within the same limits" * bool(comparison.settings.goal)
        figure = f"an R² of {figure}" if axes.score == "r2" else figure
        return f"The black box, {ensemble_title(record)}, reaches {figure} on the same rows{limited}."
    if not design.given_test_rows or not comparison.basis.fresh_test_rows:
        return ""
    ours, theirs = axes.shown(best.test), _REACHED[axes.task](comparison, best, record, ("test",))
    return f"On the test file the rules reach {axes.format(ours)}, against {axes.format(theirs)} for your model."


def _score_of_classes(comparison: Comparison, best: Solution, record: EnsembleRecord, parts: Sequence[str]) -> float:
    axes, rows = comparison.settings.axes, best.test if parts == ("test",) else comparison.typical(best)
    first, *others = (Confusions.among(getattr(record, part), rows.classes) for part in parts)
    score = axes.terms(first.pooled(*others))._replace(stakes=axes.terms(rows).stakes).score
    return axes.shown_from_score(score, rows)


def _score_of_amounts(_comparison: Comparison, best: Solution, record: EnsembleRecord, parts: Sequence[str]) -> float:
    errors = [AmountErrors.named_in(getattr(record, part)) for part in parts]
    return pooled_r2(errors, [getattr(best, part).rows for part in parts])[0]


_REACHED = {CLASSIFICATION: _score_of_classes, REGRESSION: _score_of_amounts}


def _why_not_higher(comparison: Comparison) -> str:
    return (
        "A set that is just as short scores higher, but by too little to rule out luck. The recommended one keeps to "
        "the columns that the black box relies on most."
    ) * bool(comparison.passed_over)


def _alike(comparison: Comparison) -> str:
    others = len(comparison.alike)
    return f"{counted(others, 'other set')} cannot be told from the recommended one by score." if others else ""
