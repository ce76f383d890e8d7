"""`rulefront methods`: the methods and their parameters."""

from argparse import Namespace

from rulefront.learners.estimator import Learner
from rulefront.learners.registry import METHODS, REGRESSOR_NAMES, learner_class, regressor_class


def main(_arguments: Namespace) -> None:
    for name in METHODS:
        _describe(name, learner_class(name))
    print("Every method also takes class_weight=balanced (or none) and random_state=0.")
    print("\nFor a target of amounts there are these, each of which also takes random_state=0:")
    for name in REGRESSOR_NAMES:
        print()
        _describe(name, regressor_class(name), end="")


def _describe(name: str, estimator: type[Learner], end: str = "\n") -> None:
    print(f"{name}: {estimator.method.title}. {estimator.method.description}")
    for parameter, declared in estimator.parameters().items():
        default = str(getattr(estimator(), parameter)).lower()
        print(f"  {parameter}={default}: {declared.help} It is {declared.domain}{', or none' * declared.optional}.")
    print(end=end)
