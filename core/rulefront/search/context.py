"""The rows and the ensemble behind a comparison, on which further rule sets can be measured."""

import platform
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version

from rulefront.data.table import Table
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError
from rulefront.learners.regressors.ranges import with_ranges
from rulefront.metrics.costs import position_of
from rulefront.metrics.evaluation import Metrics, measure
from rulefront.model.describing import TrainingRows
from rulefront.rules.checking import idle_rules, respelled, unknown_classes, unknown_values
from rulefront.rules.conflicts import in_deciding_order, is_typed
from rulefront.rules.files import parse_rules
from rulefront.rules.model_schema import AmountPromise, ModelSchema, Promise
from rulefront.rules.ruleset import RuleSet
from rulefront.search.constraining import counted_anew
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import OWN_RULES, Solution, solution_id

_NOT_CROSS_VALIDATED = (
    "Typed rules cannot be cross-validated, so their place on the fronts is their training score. That flatters "
    "rules copied from a learned set: compare them on the test rows."
)
_PACKAGES = ("rulefront", "numpy", "pandas", "scikit-learn", "xgboost", "xgboost-cpu", "optuna", "numba")


@dataclass(frozen=True, eq=False)
class Context:
    table: Table
    problem: Problem
    ensemble: Ensemble | None

    def own_solution(self, rules: RuleSet | str, name: str = "") -> Solution:
        """Measure typed rules like learned ones. The solution's notes point out likely slips.

        A column or class that the table lacks is refused.
        """
        features, classes = self.problem.dataset.features, self.problem.dataset.classes
        ruleset = parse_rules(rules, self.table.kinds) if isinstance(rules, str) else rules
        for column in set(ruleset.columns) & set(self.table.kinds) - set(features.positions):
            why = "is the target" if column == self.table.target else "was kept out of this run"
            raise InputError(f'The column "{column}" {why}, so rules cannot test it.')
        typed, of_amounts = is_typed(ruleset), self.table.task == REGRESSION
        if ruleset.task == REGRESSION and not of_amounts:
            raise InputError(f'These rules give amounts, but "{self.table.target}" holds classes in this run.')
        ruleset = ruleset.as_amounts() if of_amounts else ruleset
        ruleset = respelled(ruleset.with_schema(None), features, classes)
        if unknown := unknown_classes(ruleset, classes):
            raise InputError(" ".join(unknown))
        ruleset, reread = in_deciding_order(ruleset, self.problem.training.rows) if typed else (ruleset, [])
        if of_amounts:
            ruleset = with_ranges(ruleset, self.problem.learning)
        else:
            ruleset = counted_anew(ruleset, self.problem.training)
        notes: tuple[str, ...] = (*unknown_values(ruleset, features), *idle_rules(ruleset, self.problem.training.rows))
        notes += tuple(reread)
        notes += tuple(
            f"Against the constraints: {each.sentence}" for each in self.problem.constraints.breaches(ruleset)
        )
        if self.problem.partition.folds:
            notes = (*notes, _NOT_CROSS_VALIDATED)
        train, validation, test = (self._measure(ruleset, part) for part in self.problem.parts)
        params = {"name": name.strip()} if name.strip() else {}
        identity = solution_id(OWN_RULES, ruleset)
        return Solution(identity, OWN_RULES, params, ruleset.to_json(), train, validation, test, len(ruleset), notes)

    def described(self, solution: Solution) -> Solution:
        """The solution with a `ruleset` that has its schema, which is worked out only when it is used."""
        return solution if solution.describe == self._schema_of else replace(solution, describe=self._schema_of)

    def _schema_of(self, solution: Solution) -> ModelSchema:
        test, classes, positive = solution.test, self.problem.dataset.classes, self.problem.settings.class_of_interest
        if test.task == REGRESSION:
            rows = self.problem.parts["test"]
            amounts = solution.ruleset.decide(rows.rows).amounts
            assert amounts is not None
            promise = AmountPromise.of("test", amounts, rows.true_amounts, rows.groups)
            return self._training_rows.schema_for(solution.ruleset, promise)
        flagged = None if positive is None else classes[position_of(positive, classes)]
        return self._training_rows.schema_for(
            solution.ruleset, Promise.of("test", test.classes, test.confusion), flagged
        )

    @cached_property
    def _training_rows(self) -> TrainingRows:
        rows, table = self.problem.training, self.table
        return TrainingRows(
            rows.features,
            rows.y,
            rows.classes,
            table.notations,
            table.target,
            self.problem.dataset.features,
            rows.amounts,
        )

    def prepare(self) -> None:
        """Do now the one-off work that the first `own_solution` would otherwise wait for."""
        for rows in self.problem.parts.values():
            if self.ensemble is not None:
                self.ensemble.said_on(rows)

    def _measure(self, ruleset: RuleSet, part: str) -> Metrics:
        rows = self.problem.parts[part]
        return measure(ruleset, rows, self.ensemble.said_on(rows) if self.ensemble else None)


def package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
