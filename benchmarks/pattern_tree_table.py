"""Table 2 of Beck, Fürnkranz and Huynh (2024), and what the characteristic learners cost in time.

python -m benchmarks.pattern_tree_table [--masks N] [--only {table,covering,speed}]

Accuracy is in percent, pooled over ten stratified folds, and averaged over the masks.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from benchmarks.reference import load_table
from benchmarks.yardstick import cpu_seconds
from rulefront.analysis.blanking import SETTINGS, blanked
from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.learners.abpt import AbptClassifier
from rulefront.learners.abpt_characteristic import CharacteristicAbptClassifier
from rulefront.learners.base import RuleLearner
from rulefront.learners.covering import CoveringClassifier
from rulefront.learners.training import Training
from rulefront.validation.stratified import Stratified

SHARE = 0.3
VARIANTS = (AbptClassifier, CharacteristicAbptClassifier)
# Original, incomplete and mixed, each as discriminative and characteristic.
PUBLISHED = {
    "boolean": {
        "labor": ((87.72, 84.21), (77.19, 78.95), (78.95, 80.70)),
        "mushroom": ((100.00, 100.00), (96.91, 96.91), (84.00, 88.00)),
        "soybean": ((92.68, 92.53), (66.03, 66.33), (19.77, 46.71)),
        "vote": ((94.48, 94.71), (88.28, 88.74), (78.39, 78.16)),
        "zoo": ((89.11, 86.14), (76.24, 76.24), (41.58, 65.35)),
    },
    "probabilistic": {
        "labor": ((66.67, 64.91), (64.91, 64.91), (64.91, 64.91)),
        "mushroom": ((83.83, 87.64), (49.93, 49.93), (79.60, 75.49)),
        "soybean": ((90.04, 90.48), (67.64, 68.52), (52.86, 57.25)),
        "vote": ((95.40, 95.40), (88.51, 88.51), (87.13, 87.13)),
        "zoo": ((89.11, 92.08), (77.23, 75.25), (62.38, 85.15)),
    },
}
# The paper's folds are unknown, and one row of a small table is a point or two.
TOLERANCE = {"labor": 7, "mushroom": 4, "soybean": 4, "vote": 4, "zoo": 7}
MUST_LEAD = ("mushroom", "soybean", "zoo")
COVERING: dict[str, dict[str, Any]] = {
    "Laplace, Else": {},
    "inverted, supported, Else": {"inverted": True, "supporting": 5, "unmatched": "else"},
    "inverted, supported, nearest rule": {"inverted": True, "supporting": 5},
    "inverted, supported, nearest box": {"inverted": True, "supporting": 5, "unmatched": "box"},
}


def accuracies(table: str, learners: Mapping[Any, RuleLearner], masks: int, setting: str) -> dict[Any, np.ndarray]:
    """For each learner, its accuracy under each mask. All get the same folds and masks, and no class weights."""
    X, labels = load_table(table)
    features, (classes, y) = Features.of(X), encode_labels(labels)
    in_training, in_test = SETTINGS[setting]
    versions = [blanked(features, SHARE, seed) for seed in range(masks)] if in_test else [features]
    right = {key: np.zeros(len(versions)) for key in learners}
    for fold in Stratified(y).folds(np.arange(len(y)), 10, seed=0):
        train, test = fold.kept, fold.held_out
        for mask, version in enumerate(versions):
            if in_training or not mask:
                rows = (version if in_training else features).take(train)
                training = Training(rows, y[train], classes, class_weight=None)
                training.as_published = True
                fitted = {key: learner.fit_prepared(training).ruleset for key, learner in learners.items()}
            tested = version.take(test)
            for key, ruleset in fitted.items():
                right[key][mask] += np.count_nonzero(ruleset.decide(tested).label == y[test])
    return {key: 100 * count / len(y) for key, count in right.items()}


def table_two(masks: int) -> Iterator[str]:
    """Print the tables, and yield a sentence for each target that is missed."""
    learners = {
        (evaluation, variant): variant(evaluation=evaluation, simplify=False)
        for evaluation in PUBLISHED
        for variant in VARIANTS
    }
    found = {(table, s): accuracies(table, learners, masks, s) for table in TOLERANCE for s in SETTINGS}
    leads = []
    for evaluation, tables in PUBLISHED.items():
        lines = []
        for table, published in tables.items():
            ours = np.array([[found[table, s][evaluation, v].mean() for v in VARIANTS] for s in SETTINGS])
            lines.append([table, *(_pair(*pair) for both in zip(ours, published, strict=True) for pair in both)])
            short, long = (found[table, "mixed"][evaluation, variant] for variant in VARIANTS)
            lead, theirs = long - short, published[2][1] - published[2][0]
            spread = f"{lead.min():+.1f} to {lead.max():+.1f}"
            leads.append([f"{table}, {evaluation}", f"{lead.mean():+.1f}", spread, f"{theirs:+.1f}"])
            if evaluation == "boolean" and (off := abs(ours[0] - published[0]).max()) > TOLERANCE[table]:
                yield f"{table}: {off:.1f} points from the published figure"
            if evaluation == "boolean" and table in MUST_LEAD and lead.mean() <= 0:
                yield f"{table}: the characteristic trees do not lead"
        _show([evaluation.capitalize(), *(title for setting in SETTINGS for title in (setting, "paper"))], lines)
    _show(["Lead, mixed", "mean", f"over {masks} masks", "paper"], leads)


def covering(masks: int) -> None:
    learners = {name: CoveringClassifier(simplify=False, **params) for name, params in COVERING.items()}
    tables = ("zoo", "soybean", "vote", "heart")
    found = [[accuracies(table, learners, masks, setting) for setting in ("original", "mixed")] for table in tables]
    lines = [[name, *(_pair(*(by[name].mean() for by in pair)) for pair in found)] for name in learners]
    _show(["Covering, original / mixed", *tables], lines)


def speed() -> Iterator[str]:
    """Print the time of a fit with the defaults, and yield a sentence for each target that is missed."""
    tables = {name: load_table(name) for name in ("mushroom", "soybean")}
    lines = []
    for learner in VARIANTS:
        seconds = [cpu_seconds(partial(learner().fit, *table), repeats=3) for table in tables.values()]
        lines.append([f"`{learner.method.name}`", *(f"{value:.2f}" for value in seconds)])
        if max(seconds) > 1:
            yield f"{learner.method.name}: a fit takes {max(seconds):.2f} s"
    _show(["CPU seconds", *tables], lines)


def _pair(first: float, second: float) -> str:
    return f"{first:.1f} / {second:.1f}"


def _show(header: list[str], lines: list[list[str]]) -> None:
    print("", f"| {' | '.join(header)} |", "|---" * len(header) + "|", sep="\n")
    print(*(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--masks", type=int, default=5, help="how many masks to average over (default: 5)")
    parser.add_argument("--only", choices=("table", "covering", "speed"))
    args = parser.parse_args()
    if args.masks < 1:
        parser.error("--masks must be at least 1")
    missed: list[str] = []
    if args.only in (None, "table"):
        missed += table_two(args.masks)
    if args.only in (None, "covering"):
        covering(args.masks)
    if args.only in (None, "speed"):
        missed += speed()
    if missed:
        sys.exit("\nMissed:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
