"""The outcome of a comparison: every method's solutions, fronts and picks."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from rulefront.errors import InputError, unknown_name
from rulefront.metrics.fronts import DEFAULT_ALPHA, Axes, pareto_front, pick, standing
from rulefront.search.records import EnsembleRecord, Solution
from rulefront.search.settings import Settings


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`failures` has the reason for each method that did not finish. `axes` default to the search's own."""

    settings: Settings
    solutions: Sequence[Solution]
    ensemble: EnsembleRecord | None = None
    failures: Mapping[str, str] = field(default_factory=dict)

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

    def summary(self) -> pd.DataFrame:
        """One row for each method's pick. Scores are balanced accuracies; the CREPs are on the training rows."""
        rows = {
            solution.method: {
                "validation": solution.validation.balanced_accuracy,
                "test": solution.test.balanced_accuracy,
                **{
                    name: getattr(solution.train, name)
                    for name in ("rules", "conditions", "micro_crep", "macro_crep", "balanced_crep")
                },
            }
            for solution in self.picks()
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def to_data(self) -> dict[str, Any]:
        """By method: its front and pick, and the reason if it failed."""
        data: dict[str, Any] = {}
        for method in self.settings.methods:
            chosen = self.pick(method)
            data[method] = {"front": [s.to_data() for s in self.front(method)], "pick": chosen and chosen.to_data()}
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
