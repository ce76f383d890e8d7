"""The recommendation in words: what to expect of it, and how it stands against the ensemble."""

from rulefront.data.wording import counted
from rulefront.metrics.fronts import COST
from rulefront.search.comparison import Comparison
from rulefront.search.estimate import Estimate, pooled_score
from rulefront.search.records import Solution
from rulefront.search.settings import OWN_MODEL
from rulefront.views.wording import ensemble_title, method_title


def headline(comparison: Comparison) -> list[str]:
    """Sentences, the recommendation first. Empty if no set was learned."""
    best, estimate, axes = comparison.recommended, comparison.estimate, comparison.settings.axes
    if best is None or estimate is None:
        return []
    figure = axes.format(estimate.score)
    expected = f"a cost of {figure} a row" if axes.score == COST else f"{figure} balanced accuracy"
    lines = [
        f"Recommended: {method_title(best.method)}, with {size_phrase(best)}.",
        f"Expect {expected} on new cases (95% interval {axes.format(estimate.low)} to {axes.format(estimate.high)}).",
    ]
    return [line for line in (*lines, _reference(comparison, best, estimate), _alike(comparison)) if line]


def size_phrase(solution: Solution) -> str:
    train = solution.train
    search = f" ({train.conditions_checked:.1f} conditions checked to find the rule)" if train.must_be_searched else ""
    return f"{counted(train.rules, 'rule')} and CREP {train.micro_crep:.2f}{search}"


def _reference(comparison: Comparison, best: Solution, estimate: Estimate) -> str:
    """The ensemble on the estimate's rows. The user's model may have learned from any but those of a test file."""
    record, axes, design = comparison.ensemble, comparison.settings.axes, comparison.settings.design
    if record is None or record.test is None:
        return ""
    if record.kind != OWN_MODEL:
        rows = best.test if estimate.parts == ("test",) else comparison.typical(best)
        score = pooled_score([getattr(record, part)["confusion"] for part in estimate.parts], axes.stakes(rows))
        figure = axes.format(axes.shown_from_score(score, rows))
        return f"The black box, {ensemble_title(record)}, reaches {figure} on the same rows."
    if not design.given_test_rows or not comparison.basis.fresh_test_rows:
        return ""
    ours, theirs = axes.shown(best.test), axes.shown_for(record.test["confusion"], best.test.classes) or 0
    return f"On the test file the rules reach {axes.format(ours)}, against {axes.format(theirs)} for your model."


def _alike(comparison: Comparison) -> str:
    others = len(comparison.alike)
    return f"{counted(others, 'other set')} cannot be told from it by score." if others else ""
