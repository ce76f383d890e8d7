"""What a search finds."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from rulefront.data.labels import Label
from rulefront.metrics.costs import Costs
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.json_format import parse_json
from rulefront.rules.model_schema import ModelSchema
from rulefront.rules.ruleset import RuleSet
from rulefront.validation.partition import PARTS

# Stands for the method of a rule set that the user typed.
OWN_RULES = "own"
# Starts the id of a tree that was found after the search, as an alternative to another set.
ALTERNATIVE = "alternative"


@dataclass(frozen=True, repr=False)
class Solution:
    """One distinct rule set of one method, with the parameters of the first of the `trials` that gave it.

    The rule set is kept as JSON and parsed on demand: most solutions are only ever plotted.

    >>> from rulefront import compare, read_table
    >>> solution = compare(read_table("heart"), methods=["cart"], trials=3).pick("cart")
    >>> solution.method, solution.train.rows, solution.test.rows
    ('cart', 216, 54)
    """

    id: str
    method: str
    params: dict[str, Any]
    ruleset_json: str
    train: Metrics
    validation: Metrics
    test: Metrics
    rules_before_simplifying: int
    notes: tuple[str, ...]
    trials: int = field(default=1, compare=False)
    # Packed: the class given to each judging row, by the set that had not learned from it.
    answers: str | None = None
    # Draws the set's schema from the run's rows, where those are at hand. See `Context.described`.
    describe: Callable[["Solution"], ModelSchema] | None = field(default=None, compare=False)

    @cached_property
    def ruleset(self) -> RuleSet:
        return RuleSet(
            **vars(parse_json(self.ruleset_json)), schema_source=self.describe and partial(self.describe, self)
        )

    def __getstate__(self) -> dict[str, Any]:
        # A copy takes the schema along, and not the run's rows.
        return {**vars(self), "describe": None, "ruleset": self.ruleset} if self.describe else vars(self)

    @property
    def is_trial(self) -> bool:
        """Whether the search itself found it. Only such sets stand on a front or can be recommended."""
        return self.method != OWN_RULES and not self.is_alternative

    @property
    def is_cross_validated(self) -> bool:
        """If so, its validation figures are those of its folds' sets, and it has none by rule."""
        return self.validation.rows_decided is None

    @property
    def is_alternative(self) -> bool:
        return self.id.startswith(f"{ALTERNATIVE}-")

    @property
    def text(self) -> str:
        return self.ruleset.to_text()

    def to_data(self, costs: Costs | None = None, positive: Label | None = None) -> dict[str, Any]:
        parts = {part: getattr(self, part).to_data(costs, positive) for part in PARTS}
        facts = {"id": self.id, "params": self.params, "text": self.text, "notes": list(self.notes)}
        return {**facts, "trials": self.trials, "rules_before_simplifying": self.rules_before_simplifying, **parts}

    def __repr__(self) -> str:
        figures, crep = self.validation, self.train.micro_crep
        score = f"balanced accuracy {figures.balanced_accuracy:.1%}" if figures.r2 is None else f"R² {figures.r2:.3f}"
        return f"# {self.method}: validation {score}, CREP {crep:.2f}\n{self.text}"


def solution_id(method: str, ruleset: RuleSet) -> str:
    return f"{method}-{hashlib.sha256(ruleset.to_text().encode(errors='surrogatepass')).hexdigest()[:10]}"


def params_key(params: Mapping[str, Any]) -> str:
    return json.dumps(params, sort_keys=True)


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps are over. A trial that was not known before comes with its parameters and result."""

    done: int
    total: int
    params: dict[str, Any] | None = None
    solution: Solution | None = None


@dataclass(frozen=True)
class EnsembleRecord:
    """The tuned ensemble: which kind, its parameters, and its scores and confusion matrix by name.

    `answers` are as a solution's. Runs from before they and the test scores were kept lack both.
    Under limits, `cutoff` has the position of the class of interest, and the probability above which it is given.
    """

    kind: str
    params: dict[str, Any]
    validation: dict[str, Any]
    test: dict[str, Any] | None = None
    answers: str | None = None
    cutoff: list[Any] | None = None
