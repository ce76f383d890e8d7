"""`rulefront methods`: the methods and their parameters."""

from argparse import Namespace

from rulefront.learners.registry import METHODS, learner_class


def main(_arguments: Namespace) -> None:
    for name in METHODS:
        estimator = learner_class(name)
        print(f"{name}: {estimator.method.title}. {estimator.method.description}")
        for parameter, declared in estimator.parameters().items():
            default = str(getattr(estimator(), parameter)).lower()
            print(f"  {parameter}={default}: {declared.help} It is {declared.domain}{', or none' * declared.optional}.")
        print()
    print("Every method also takes class_weight=balanced (or none) and random_state=0.")
