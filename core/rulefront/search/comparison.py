"""The outcome of a comparison: every method's solutions, fronts and picks."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from rulefront.errors import InputError, unknown_name
from rulefront.metrics.fronts import COMPLEXITIES, DEFAULT_ALPHA, Axes, Limits, pareto_front, pick, standing
from rulefront.rules.ruleset import RuleSet
from rulefront.search.context import Context
from rulefront.search.records import OWN_RULES, EnsembleRecord, Solution
from rulefront.search.settings import Settings


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`failures` has the reason for each method that did not finish. `axes` default to the search's own.

    `context` has the rows; a comparison that is loaded only to be plotted goes without.

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> result.pick("cart") in result.front("cart")
    True
    """

    settings: Settings
    solutions: Sequence[Solution]
    ensemble: EnsembleRecord | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    context: Context | None = None

    @cached_property
    def by_id(self) -> dict[str, Solution]:
        return {solution.id: solution for solution in self.solutions}

    @cached_property
    def by_method(self) -> dict[str, list[Solution]]:
        return {method: [s for s in self.solutions if s.method == method] for method in self.settings.methods}

    def front(self, method: str, axes: Axes | None = None) -> list[Solution]:
        """The method's solutions that none of its others beats, simplest first."""
        return pareto_front(self._of(method), axes or self.settings.axes)

    def pick(self, method: str, axes: Axes | None = None, alpha: float = DEFAULT_ALPHA) -> Solution | None:
        return pick(self._of(method), axes or self.settings.axes, alpha)

    def picks(self, axes: Axes | None = None, alpha: float = DEFAULT_ALPHA) -> list[Solution]:
        """Each method's pick, the best by the alpha rule first."""
        axes = axes or self.settings.axes
        picks = (self.pick(method, axes, alpha) for method in self.settings.methods)
        return sorted((s for s in picks if s is not None), key=lambda s: standing(s, axes, alpha), reverse=True)

    @property
    def own(self) -> list[Solution]:
        """The sets that the user typed or edited."""
        return [solution for solution in self.solutions if solution.method == OWN_RULES]

    def narrowed(self, limits: Limits) -> "Comparison":
        """Only the solutions within the limits, so that fronts and picks are drawn from those."""
        folds = self.settings.design.folds

        def within(solution: Solution) -> bool:
            # Cross-validated rates are those of the folds' rules, so the set shown must pass too.
            return limits.admit(solution.validation) and (not folds or limits.admit(solution.train))

        return replace(self, solutions=[s for s in self.solutions if s.method == OWN_RULES or within(s)])

    def with_rules(self, rules: RuleSet | str, name: str = "") -> "Comparison":
        """With the user's own rules added, measured on the same rows. They are last in `own`."""
        solution = self.rows_context.own_solution(rules, name)
        return replace(self, solutions=[*(s for s in self.solutions if s.id != solution.id), solution])

    @property
    def rows_context(self) -> Context:
        if self.context is None:
            raise InputError("This comparison was loaded without its table.")
        return self.context

    def best_picks(self, most: int = 3) -> list[Solution]:
        """The best picks, those that differ first: methods often agree on a very short set."""
        picks = self.picks()
        distinct: dict[frozenset, Solution] = {}
        for solution in picks:
            rules = frozenset((frozenset(rule.premises), rule.label) for rule in solution.ruleset.rules)
            distinct.setdefault(rules, solution)
        return [*distinct.values(), *(s for s in picks if s not in distinct.values())][:most]

    def summary(self) -> pd.DataFrame:
        """One row for each method's pick. Scores are balanced accuracies or, given costs, costs per row."""
        rows = {
            solution.method: {
                "validation": self.settings.axes.shown(solution.validation),
                "test": self.settings.axes.shown(solution.test),
                **{name: getattr(solution.train, name) for name in COMPLEXITIES},
            }
            for solution in self.picks()
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def to_data(self) -> dict[str, Any]:
        """By method: its front and pick, and the reason if it failed."""
        data: dict[str, Any] = {}
        for method in self.settings.methods:
            chosen = self.pick(method)
            data[method] = {
                "front": [s.to_data(self.settings.costs) for s in self.front(method)],
                "pick": chosen and chosen.to_data(self.settings.costs),
            }
            if method in self.failures:
                data[method]["error"] = self.failures[method]
        return data

    def __repr__(self) -> str:
        return "\n".join([self.summary().round(3).to_string(), *self._failure_lines()])

    def _repr_html_(self) -> str:
        failures = "".join(f"<p>{html.escape(line)}</p>" for line in self._failure_lines())
        picks = "".join(
            f"<details><summary>{s.method}</summary>{s.ruleset._repr_html_()}</details>" for s in self.picks()
        )
        return self.summary().round(3).to_html() + failures + picks

    def _failure_lines(self) -> list[str]:
        return [f"{method} failed: {reason}" for method, reason in self.failures.items()]

    def _of(self, method: str) -> list[Solution]:
        if method not in self.by_method:
            raise InputError(unknown_name("compared method", method, self.by_method))
        return self.by_method[method]
