"""Every method by name. Modules load on first use, so that one method does not pay for all."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError, listing, unknown_name

if TYPE_CHECKING:
    from rulefront.learners.base import RuleLearner
    from rulefront.learners.estimator import Learner
    from rulefront.learners.regressors.base import RuleRegressor

L = TypeVar("L", bound="Learner")

# A method's place here gives it its colour and marker, so new ones go at the end.
CLASS_NAMES = {
    "cart": "CartClassifier",
    "rulecosi": "RuleCosiClassifier",
    "fbt": "FbtClassifier",
    "j48graft": "J48GraftClassifier",
    "rerx": "ReRxClassifier",
    "c45": "C45Classifier",
    "one_r": "OneRClassifier",
    "ripper": "RipperClassifier",
    "frontier": "FrontierClassifier",
    "intrees": "InTreesClassifier",
    "defrag": "DefragClassifier",
    "rulefit": "RuleFitClassifier",
    "abpt": "AbptClassifier",
    "abpt_characteristic": "CharacteristicAbptClassifier",
    "covering": "CoveringClassifier",
    "scorecard": "ScorecardClassifier",
}
METHODS = tuple(CLASS_NAMES)
STUDY_METHODS = ("cart", "j48graft", "rerx", "rulecosi", "fbt")
DEFAULT_METHODS = (*STUDY_METHODS, "frontier")
# The methods that have a form for amounts.
REGRESSOR_NAMES = {
    "cart": "CartRegressor",
    "frontier": "FrontierRegressor",
    "intrees": "InTreesRegressor",
    "rulefit": "RuleFitRegressor",
}
METHODS_FOR: dict[Task, tuple[str, ...]] = {CLASSIFICATION: METHODS, REGRESSION: tuple(REGRESSOR_NAMES)}
DEFAULTS_FOR: dict[Task, tuple[str, ...]] = {CLASSIFICATION: DEFAULT_METHODS, REGRESSION: tuple(REGRESSOR_NAMES)}


def learner_class(name: str) -> "type[RuleLearner]":
    if name not in CLASS_NAMES:
        raise InputError(unknown_name("method", name, METHODS))
    return getattr(import_module(f"rulefront.learners.{name}"), CLASS_NAMES[name])


def check_regressor_name(name: str) -> None:
    if name in METHODS and name not in REGRESSOR_NAMES:
        raise InputError(f'The method "{name}" has no form for amounts. Choose among {listing(REGRESSOR_NAMES)}.')
    if name not in REGRESSOR_NAMES:
        raise InputError(unknown_name("method", name, REGRESSOR_NAMES))


def regressor_class(name: str) -> "type[RuleRegressor]":
    check_regressor_name(name)
    return getattr(import_module(f"rulefront.learners.regressors.{name}"), REGRESSOR_NAMES[name])


def class_for(task: Task, name: str) -> "type[Learner]":
    return regressor_class(name) if task == REGRESSION else learner_class(name)


def learner(name: str, /, **params: Any) -> "RuleLearner":
    """An unfitted scikit-learn classifier for the named method.

    >>> learner("cart", max_depth=1).fit([[20], [30], [60], [70]], ["no", "no", "yes", "yes"]).score([[65]], ["yes"])
    1.0
    """
    return with_params(learner_class(name), params)


def regressor(name: str, /, **params: Any) -> "RuleRegressor":
    """An unfitted scikit-learn regressor for the named method: "cart", "frontier", "intrees" or "rulefit".

    >>> regressor("cart", min_rows=1).fit([[20], [30], [60], [70]], [100, 100, 250, 250]).predict([[65]]).tolist()
    [250.0]
    """
    return with_params(regressor_class(name), params)


def with_params(kind: "type[L]", params: Mapping[str, Any]) -> "L":
    estimator = kind()
    known = estimator.get_params(deep=False)
    for given in params:
        if given not in known:
            raise InputError(unknown_name(f"{kind.method.name} parameter", given, known))
    return estimator.set_params(**params)
