"""One rule set, learned from all of a table's rows."""

from collections.abc import Mapping
from typing import Any
from warnings import catch_warnings

from rulefront.data.labels import encode_labels
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.learners.base import RuleLearner
from rulefront.learners.estimator import Learner
from rulefront.learners.registry import class_for, with_params
from rulefront.metrics.costs import position_of
from rulefront.model.describing import with_flagged, with_target_of
from rulefront.rules.ruleset import RuleSet
from rulefront.search.dataset import costs_by_row, weights_of
from rulefront.search.problem import class_weight_for
from rulefront.search.settings import Settings


def learner_for(settings: Settings, params: Mapping[str, Any], model: bytes | None) -> Learner:
    """The one method of these settings, in the form for their task. `model` is a file for it to explain."""
    (method,) = settings.methods
    learner = with_params(class_for(settings.task, method), params)
    learner.check_parameters()
    if model is not None:
        if not hasattr(learner, "ensemble"):
            raise InputError(f"{method} learns from the table alone, and cannot explain a model.")
        learner.set_params(ensemble=model)
    return learner


def fitted_rules(learner: Learner, table: Table, settings: Settings) -> RuleSet:
    """The table's warnings are left to the caller."""
    weights = weights_of(table)
    if settings.costs:
        learner.set_params(class_weight=class_weight_for(settings, encode_labels(table.y)[0]))
    # The table's warnings have been told, and those about a model are among the notes.
    with catch_warnings(action="ignore", category=UserWarning):
        if isinstance(learner, RuleLearner):
            learner.fit_weighed(table.X, table.y, weights, costs_by_row(table, settings.costs))
        else:
            learner.fit(table.X, table.y, weights)
    rules = with_target_of(learner.ruleset_, table)
    if settings.positive is None:
        return rules
    return with_flagged(rules, rules.classes[position_of(settings.positive, rules.classes)])
