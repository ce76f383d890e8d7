"""A run as the visitor has chosen to see it: its axes, alpha and filters. Every page that picks goes by these."""

from dataclasses import dataclass, replace
from functools import cached_property

from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell import state
from rulefront.metrics.axes import COMPLEXITIES, Axes
from rulefront.metrics.costs import position_of_interest
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.metrics.limits import Limits
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.wording import limits_line, method_title

ALPHAS = (0.02, 0.05, 0.1, 0.15, 0.2, DEFAULT_ALPHA, 0.33, 0.5, 0.75, 1.0, 2.0, 5.0)
# By field of `Limits`, its label and the percentage that limits nothing.
SHARES = {
    "min_recall": ("Least recall", 0),
    "min_precision": ("Least precision", 0),
    "max_flagged": ("Most rows flagged", 100),
}


@dataclass(frozen=True)
class Lens:
    """`limit` bounds the complexity on the axis, and `limits` the shares of rows."""

    whole: Comparison
    axes: Axes
    alpha: float
    methods: list[str]
    limit: float | None
    limits: Limits

    @cached_property
    def comparison(self) -> Comparison:
        """Only the sets that pass the filters, and the user's own."""
        within = [s for s in self.whole.narrowed(self.limits).solutions if s.method == OWN_RULES or self._passes(s)]
        return self.whole if len(within) == len(self.whole.solutions) else replace(self.whole, solutions=within)

    @cached_property
    def picks(self) -> list[Solution]:
        return self.comparison.picks(self.axes, self.alpha)

    @cached_property
    def best_picks(self) -> list[Solution]:
        return self.comparison.best_picks(axes=self.axes, alpha=self.alpha)

    @property
    def filters(self) -> str:
        """In words. Empty if there are none."""
        hidden = [method_title(method) for method in self.whole.settings.methods if method not in self.methods]
        bound = "" if self.limit is None else f"{COMPLEXITIES[self.axes.complexity]}: at most {self.limit:g}."
        return " ".join(filter(None, [limits_line(self.limits), bound, f"Hidden: {', '.join(hidden)}." * bool(hidden)]))

    def _passes(self, solution: Solution) -> bool:
        return solution.method in self.methods and (
            self.limit is None or self.axes.complexity_of(solution) <= self.limit
        )


def lens_on(comparison: Comparison) -> Lens:
    looks, settings = state.looks(), comparison.settings
    axes = replace(
        settings.axes,
        score=looks.chosen("score", score_titles(comparison), settings.axes.score),
        complexity=looks.chosen("against", settings.axes.complexities, settings.complexity),
    )
    return Lens(
        comparison,
        axes,
        looks.chosen("alpha", ALPHAS, DEFAULT_ALPHA),
        [method for method in settings.methods if method not in looks.listed("hidden")],
        looks.typed(f"most_{axes.complexity}"),
        Limits() if why_not("class of interest", axes.task) else _chosen_limits(comparison),
    )


def _chosen_limits(comparison: Comparison) -> Limits:
    looks, named, sample = state.looks(), comparison.settings.class_of_interest, comparison.solutions[0].train
    usual = sample.classes[position_of_interest(sample.confusion, sample.classes, named)]
    shares: dict = {name: looks.chosen(name, range(101), start) / 100 for name, (_, start) in SHARES.items()}
    return Limits(looks.chosen("filtered_class", sample.classes, usual), **shares)


def clear_filters() -> None:
    for name in ("hidden", *SHARES, *(f"most_{complexity}" for complexity in COMPLEXITIES)):
        state.looks().set(name, None)


def score_titles(comparison: Comparison) -> dict[str, str]:
    """The run's own score, and the others that all its sets have."""
    own = comparison.settings.axes
    known = (name for name in own.scores if all(getattr(s.validation, name) is not None for s in comparison.solutions))
    return {own.score: own.title} | {name: own.scores[name] for name in known}
