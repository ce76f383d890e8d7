"""inTrees, defragTrees and RuleFit beside the accuracy that their specifications lead one to expect.

python -m benchmarks.expected_accuracy [--splits N]

The expected figures are each from one stratified 70/30 split. Ours are means over such splits, without class weights
or simplifying: on the kind of ensemble that the specification names, and on the default XGBoost. Exits with 1 if
any mean is more than 5 points short.
"""

import argparse
import sys
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

from benchmarks.reference import load_table
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.ensembles.models import default_ensemble, train_forest
from rulefront.learners.registry import learner
from rulefront.learners.training import Training
from rulefront.metrics.evaluation import measure
from rulefront.metrics.rows import LabelledRows

TABLES = ("heart", "australian", "banknote")
LEAST_LEAD = -5


class Expected(NamedTuple):
    """Test accuracy in percent, and rules where they are known, for each of `TABLES`."""

    params: dict[str, Any]
    accuracy: tuple[int, ...]
    rules: tuple[int | str, ...] = ("", "", "")


EXPECTED = {
    "intrees": [
        Expected({"min_frequency": 0.01}, (74, 85, 99), (21, 35, 9)),
        Expected({"min_frequency": 0.1}, (75, 84, 96), (8, 8, 4)),
        Expected({"min_frequency": 0.3}, (69, 81, 87), (4, 4, 3)),
    ],
    "defrag": [
        Expected({"max_thresholds": 10}, (79, 82, 94)),
        Expected({"max_thresholds": 30}, (74, 82, 94)),
        Expected({"max_thresholds": None}, (68, 71, 90)),
    ],
    "rulefit": [
        Expected({"max_terms": 3}, (74, 86, 92)),
        Expected({"max_terms": 10}, (80, 84, 94)),
        Expected({"max_terms": 30}, (79, 87, 99)),
    ],
}
SPECIFIED = {
    "intrees": RandomForestClassifier(100),
    "defrag": RandomForestClassifier(100, max_leaf_nodes=16, min_samples_leaf=5),
    # The specification draws each tree's size at random, with this mean.
    "rulefit": GradientBoostingClassifier(learning_rate=0.01, subsample=0.5, max_leaf_nodes=4, max_depth=None),
}


def measured(method: str, table: str, ensemble: Any, splits: int) -> np.ndarray:
    """For each of the method's settings, the mean test accuracy in percent and the mean number of rules."""
    X, labels = load_table(table)
    features, (classes, y) = Features.of(X), encode_labels(labels)
    figures = np.zeros((splits, len(EXPECTED[method]), 2))
    for seed in range(splits):
        train, test = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=seed)
        training = Training(features.take(train), y[train], classes, class_weight=None, seed=seed)
        training.as_published = True
        training.attach(train_forest(ensemble, training.features, training.y, training.weights, "whole", seed))
        held_out = LabelledRows(features.take(test), y[test], classes)
        for line, expected in zip(figures[seed], EXPECTED[method], strict=True):
            rules = learner(method, simplify=False, **expected.params).fit_prepared(training).ruleset
            line[:] = 100 * measure(rules, held_out).accuracy, len(rules)
    return figures.mean(axis=0)


def report(method: str, splits: int) -> float:
    """Returns the least lead over an expected figure, in points."""
    print(f"\n{method}: test accuracy in percent (rules), mean of {splits} splits")
    print(f"{'table':<12}{'setting':<22}{'expected':>10}{'specified':>14}{'XGBoost':>14}")
    leads = []
    for place, table in enumerate(TABLES):
        ours = [measured(method, table, ensemble, splits) for ensemble in (SPECIFIED[method], default_ensemble(0))]
        for expected, *figures in zip(EXPECTED[method], *ours, strict=True):
            setting = ", ".join(f"{name}={value}" for name, value in expected.params.items())
            theirs = f"{expected.accuracy[place]} ({expected.rules[place]})".removesuffix(" ()")
            cells = "".join(f"{f'{accuracy:.1f} ({rules:.1f})':>14}" for accuracy, rules in figures)
            print(f"{table:<12}{setting:<22}{theirs:>10}{cells}")
            leads.append([accuracy - expected.accuracy[place] for accuracy, _ in figures])
    for title, points in (("mean lead", np.mean(leads, axis=0)), ("least lead", np.min(leads, axis=0))):
        print(f"{f'{title}, points':<44}" + "".join(f"{lead:>+14.1f}" for lead in points))
    return float(np.min(leads))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--splits", type=int, default=10)
    splits = parser.parse_args().splits
    return int(min(report(method, splits) for method in EXPECTED) < LEAST_LEAD)


if __name__ == "__main__":
    sys.exit(main())
