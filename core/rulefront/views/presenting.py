"""The pinned sets for a projector: large, with one sentence each and nothing to click."""

from collections.abc import Sequence

from rulefront.data.wording import counted
from rulefront.metrics.axes import COST
from rulefront.metrics.limits import CLEARED, RECALL
from rulefront.rules.amount_text import rough_text
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.views.amount_figures import pooled_figure
from rulefront.views.cards import HELPERS, card
from rulefront.views.markup import render
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import is_outside_limits


def expectation(comparison: Comparison, solution: Solution) -> str:
    """What a chosen set will do on new cases, corrected for its having been chosen."""
    return f"Expect it to {_outlook(comparison, solution)}."


def plain_sentence(comparison: Comparison, solution: Solution) -> str:
    train = solution.train
    checks = f"{train.conditions_checked or train.micro_crep:.1f}".removesuffix(".0")
    reading = f"With {counted(train.rules, 'rule')} and about {checks} check{'s' * (checks != '1')} a case"
    outside = ", but it does not keep the limits" * is_outside_limits(solution, comparison.settings)
    return f"{reading}, it should {_outlook(comparison, solution)}{outside}."


def slides_html(comparison: Comparison, pins: Sequence[Solution]) -> str:
    best = comparison.recommended
    slides = [
        (card(solution, letter=letter), plain_sentence(comparison, solution), bool(best and best.id == solution.id))
        for solution, letter in zip(pins, PIN_LETTERS, strict=False)
    ]
    return render("presenting", "slides", slides, HELPERS)


def _outlook(comparison: Comparison, solution: Solution) -> str:
    axes, found = comparison.settings.axes, comparison.estimate_of(solution)
    figure = axes.format(found.score)
    aims = {
        COST: f"cost {figure} for each new case",
        RECALL: f'catch {figure} of new "{axes.positive}" cases',
        CLEARED: f"clear {figure} of new cases",
    }
    likely = f"likely {axes.format(found.low)} to {axes.format(found.high)}"
    if solution.test.mae is not None:
        miss = rough_text(pooled_figure([getattr(solution, part) for part in found.parts], "mae"))
        return f"be off by about {miss} on average for new cases (R² {figure}, {likely})"
    aim = aims.get(axes.score, f"get {figure} of new cases right, with each class counting equally")
    return f"{aim} ({likely})"
