"""Every method by name. Modules load on first use, so that one method does not pay for all."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulefront.errors import InputError, unknown_name

if TYPE_CHECKING:
    from rulefront.learners.base import RuleLearner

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


def learner_class(name: str) -> "type[RuleLearner]":
    if name not in CLASS_NAMES:
        raise InputError(unknown_name("method", name, METHODS))
    return getattr(import_module(f"rulefront.learners.{name}"), CLASS_NAMES[name])


def learner(name: str, /, **params: Any) -> "RuleLearner":
    """An unfitted scikit-learn classifier for the named method.

    >>> learner("cart", max_depth=1).fit([[20], [30], [60], [70]], ["no", "no", "yes", "yes"]).score([[65]], ["yes"])
    1.0
    """
    estimator = learner_class(name)()
    known = estimator.get_params(deep=False)
    for given in params:
        if given not in known:
            raise InputError(unknown_name(f"{name} parameter", given, known))
    return estimator.set_params(**params)
