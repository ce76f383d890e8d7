"""Constraints in a search: what the methods learn from, and which of their sets may be shown."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rulefront.data.table import Table
from rulefront.ensembles.inputs import Number, inputs_for
from rulefront.errors import InputError
from rulefront.learners.estimator import Learner
from rulefront.learners.finishing import Finished
from rulefront.learners.probabilities import with_probabilities, with_stated_probabilities
from rulefront.learners.registry import learner_class
from rulefront.learners.training import Training
from rulefront.metrics.costs import position_of
from rulefront.metrics.fronts import is_constant
from rulefront.metrics.limits import Limits
from rulefront.rules.checking import idle_rules, unknown_values
from rulefront.rules.constraints import Constraints
from rulefront.rules.constraints.first_rules import in_front, parse_first
from rulefront.rules.constraints.forbidding import banned_column, reworded, stand_ins, without_forbidden
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.search.records import Solution

_FEW_SETS = 2


def learning_rows(training: Training) -> Training:
    """The rows that the first rules leave, with what is forbidden hidden. They keep their weights and ensemble."""

    def build() -> Training:
        left = _left_by_first_rules(training)
        # Every class must occur, so one that the first rules take whole keeps a row.
        for label in np.setdiff1d(training.y, training.y[left]):
            left[np.argmax(training.y == label)] = True
        rows = _allowed(training, np.flatnonzero(left))
        if training.has_forest:
            rows.attach(training.forest)
        return rows

    return (
        training.shared("constrained", build) if training.constraints.first or training.constraints.bans else training
    )


def fitted(learner: Learner, training: Training) -> Finished:
    """Learned from `learning_rows`. The first rules are not yet in front."""
    rows = learning_rows(training)
    finished = learner.fit_prepared(rows)
    if training.constraints.first:
        finished = replace(
            finished, notes=tuple(f"Of the part after the first rules: {note}" for note in finished.notes)
        )
    if not training.constraints.bans:
        return finished
    taken_by = training.shared("stand-ins", lambda: stand_ins(training.features, training.constraints.bans))
    rules = (replace(r, premises=tuple(reworded(p, taken_by) for p in r.premises)) for r in finished.ruleset.rules)
    return replace(finished, ruleset=replace(finished.ruleset, rules=tuple(rules)))


def with_first(ruleset: RuleSet, training: Training) -> RuleSet:
    """With the first rules in front. After a change of classes or cut-off, calling this again restores them.

    A set whose way to decide lets no rule overrule the others comes back as it is, and `keeps` refuses it.
    """
    first = training.constraints.first
    whole = in_front(first, ruleset) if first else None
    return ruleset if whole is None else counted_anew(whole, training)


def counted_anew(ruleset: RuleSet, training: Training) -> RuleSet:
    """With the probabilities that rules state. A sum's intercept is already true for what the first rules leave."""
    if not ruleset.way.reads_all:
        return with_probabilities(ruleset, training)
    first = training.constraints.first
    if first and ruleset.sums and _starts_with(first, ruleset):
        return with_stated_probabilities(ruleset, training, len(first))
    return ruleset


def _starts_with(first: Sequence[Rule], ruleset: RuleSet) -> bool:
    return [rule.premises for rule in ruleset.rules[: len(first)]] == [rule.premises for rule in first]


def keeps(ruleset: RuleSet, training: Training) -> bool:
    """Whether the set starts with the first rules, and is proved to keep every constraint for any row at all."""
    constraints = training.constraints
    if not constraints:
        return True
    if not _starts_with(constraints.first, ruleset):
        return False
    return training.shared(("keeps", ruleset), lambda: not any(constraints.breaches(ruleset)))


def teaching_rows(training: Training) -> Training:
    """For the ensemble: all the rows, with what is forbidden hidden."""
    return _allowed(training, np.arange(len(training))) if training.constraints.bans else training


def xgboost_directions(training: Training) -> dict[str, Any]:
    """The parameter that makes XGBoost monotone. With more classes it would push all their scores the same way."""
    constraints = training.constraints
    if not constraints.directions or len(training.classes) != 2:
        return {}
    sign = 1 if constraints.positive == training.classes[1] else -1
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    signs = (sign * constraints.directions.get(each.column, 0) if isinstance(each, Number) else 0 for each in inputs)
    return {"monotone_constraints": tuple(signs)}


def on_table(constraints: Constraints, table: Table) -> Constraints:
    """A column that is kept out needs no ban, and can be in no other constraint."""
    tested = table.schema.named("feature")
    kept_out = [name for name in table.kinds if name not in tested]
    by_case = {name.casefold(): name for name in (*kept_out, *tested)}
    named = [name if name in table.kinds else by_case.get(name.casefold()) for name in constraints.monotone]
    with suppress(InputError):
        # What is wrong with the text is told later, with the columns that rules can test.
        named += [each.column for rule in parse_first(constraints.first, table.kinds) for each in rule.conditions]
    for name in named:
        if name in kept_out:
            why = "is the target" if name == table.target else "is kept out of this run"
            raise InputError(f'The column "{name}" {why}, so no rule can test it. Take it out of the constraints.')
    forbid = [text for text in constraints.forbid if banned_column(text, table.kinds) not in kept_out]
    return replace(constraints, forbid=forbid)


def checked_for_search(training: Training, limits: Limits | None = None) -> list[str]:
    """Refuses first rules that leave no search to do, and gives warnings of likely slips in them."""
    constraints = training.constraints
    if not constraints.first:
        return []
    constraints.refuse_clash(training.classes)
    if len(np.unique(training.y[_left_by_first_rules(training)])) < 2:
        raise InputError("The rules that come first leave training rows of one class at most, so nothing to learn.")
    listed = RuleSet("list", (*constraints.first, Rule((), training.classes[0])))
    slips = (*unknown_values(listed, constraints.features), *idle_rules(listed, training.rows))
    return [f"In the rules that come first: {slip}" for slip in slips] + (_beyond(limits, training) if limits else [])


def _beyond(limits: Limits, training: Training) -> list[str]:
    """The limits that the first rules miss, whatever follows them."""
    first, missed = training.constraints.first, []
    if limits.max_rules is not None and len(first) + 1 >= limits.max_rules:
        missed.append(f"leave no room for a learned rule among {limits.max_rules}, since Else counts too")
    if limits.positive is not None:
        at, given = position_of(limits.positive, training.classes), np.full(len(training), -1)
        for rule in reversed(first):
            given[training.rows.mask(rule.premises)] = training.classes.index(rule.label)
        flagged = np.average(given == at, weights=training.cases)
        lost = np.average((given >= 0) & (given != at), weights=training.cases * (training.y == at))
        if flagged > limits.max_flagged:
            missed.append(f"alone flag {flagged:.1%} of the training rows, which is over the budget")
        if 1 - lost < limits.min_recall:
            missed.append(
                f'alone clear {lost:.1%} of "{limits.positive}" in training, which is more than may be missed'
            )
    return [f"The rules that come first {each}." for each in missed]


def thinned_methods(constraints: Constraints, methods: Sequence[str], solutions: Sequence[Solution]) -> list[str]:
    """A sentence on those of these finished methods that the check left few sets or none."""
    if not constraints:
        return []
    left = {method: sum(s.method == method and not is_constant(s) for s in solutions) for method in methods}
    # The other constraints rule out a method whole, or nothing of it.
    few = _FEW_SETS if constraints.monotone else 0
    told = [
        f"{learner_class(method).method.title} has {f'only {count}' if count else 'none'}"
        for method, count in left.items()
        if count <= few
    ]
    return [f"Only sets that are proved to keep the constraints are shown: {', '.join(told)}."] * bool(told)


def _left_by_first_rules(training: Training) -> np.ndarray:
    return training.rows.left_by(rule.whole_premise for rule in training.constraints.first)


def _allowed(training: Training, rows: np.ndarray) -> Training:
    weights, y = training.weights[rows], training.y[rows]
    allowed = Training(
        without_forbidden(training.features, training.constraints.bans).take(rows),
        y,
        training.classes,
        seed=training.seed,
        categories=training.categories,
        validation=training.validation,
        weights=weights / weights.mean(),
        amounts=None if training.amounts is None else training.amounts[rows],
    )
    allowed.constraints, allowed.weighs_classes = training.constraints, training.weighs_classes
    allowed.stands_for = training.stands_for / training.stands_for[y].mean()
    allowed.worth = training.worth.take(rows)
    allowed.groups = None if training.groups is None else training.groups[rows]
    return allowed
