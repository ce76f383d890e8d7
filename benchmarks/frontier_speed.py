"""Frontier's CPU time for a whole front, and its exact mode against STreeD on the same binary tests.

pip install --no-deps --target streed pystreed scikit-survival
PYTHONPATH=streed python -m benchmarks.frontier_speed
"""

from functools import partial

import numpy as np
from pystreed import STreeDClassifier

from benchmarks.reference import load_table
from benchmarks.yardstick import cpu_seconds
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.models import default_ensemble, train_forest
from rulefront.learners.frontier import FrontierClassifier
from rulefront.learners.frontier.candidates import candidate_tests
from rulefront.learners.frontier.examples import examples_for
from rulefront.learners.frontier.search import TreeSearch
from rulefront.learners.frontier.table import tabulate
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight
from rulefront.rules import regions
from rulefront.rules.conditions import Condition
from rulefront.search.dataset import Dataset
from rulefront.validation.design import protocol_splits

DEPTH = 3
SIZES = range(2, 2**DEPTH + 1)


def training_rows(table: str, class_weight: ClassWeight) -> Training:
    """One fold of the protocol, with the ensemble that a learner trains for itself."""
    dataset = Dataset.of(*load_table(table))
    rows = dataset.rows(protocol_splits(dataset.splitter, 0, 10)[0].train)
    training = Training(rows.features, rows.y, rows.classes, class_weight=class_weight)
    training.attach(train_forest(default_ensemble(0), rows.features, rows.y, training.weights, "whole", 0))
    return training


def whole_front(rows: Training, forest: Forest, finished: bool) -> int:
    """From nothing but the rows and the ensemble. `finished` also simplifies each point into a rule set."""
    for function in (regions.intersection, regions.hull, regions.region_of, regions._conditions):
        function.cache_clear()
    training = Training(rows.features, rows.y, rows.classes)
    training.attach(forest)
    points = FrontierClassifier().sweep(training, 50, "rules")
    for point in points:
        learner = FrontierClassifier(**point)
        (learner.fit_prepared if finished else learner.learn)(training)
    return len(points)


def frontier_errors(training: Training, tests: list[Condition]) -> list[int]:
    search = TreeSearch(tabulate(examples_for(training, False, 0), tests), tests, DEPTH)
    errors = []
    for size in SIZES:
        rules = map(search.rule, search.tree(0, 0, size))
        right = sum(training.count(training.rows.meeting_all(conditions))[label] for conditions, label in rules)
        errors.append(len(training) - int(right))
    return errors


def streed_errors(bits: np.ndarray, y: np.ndarray) -> list[int]:
    """One solver for all sizes, largest first, so that it can reuse its cache."""
    solver = STreeDClassifier(max_depth=DEPTH, cost_complexity=0)
    errors = []
    for size in reversed(SIZES):
        solver.set_params(max_depth=min(DEPTH, size - 1), max_num_nodes=size - 1).fit(bits, y)
        errors.append(int((solver.predict(bits) != y).sum()))
    return errors[::-1]


def main() -> None:
    print("| table | training rows | sets | search, s | with simplifying, s |\n|---|---|---|---|---|")
    for table in ("german", "adult"):
        rows = training_rows(table, "balanced")
        bare, finished = (cpu_seconds(partial(whole_front, rows, rows.forest, done), 21) for done in (False, True))
        print(f"| {table} | {len(rows)} | {whole_front(rows, rows.forest, False)} | {bare:.2f} | {finished:.2f} |")
    print("\n| table | tests | errors, 2 to 8 leaves | same | Frontier, s | STreeD, s | STreeD, one tree |")
    print("|---|---|---|---|---|---|---|")
    for table in ("german", "tic-tac-toe", "biodeg", "spambase", "bank-marketing"):
        rows = training_rows(table, None)
        tests = candidate_tests(examples_for(rows, False, 0), rows.forest)
        bits = np.column_stack([test.holds(rows.features) for test in tests]).astype(np.int32)
        ours, theirs = partial(frontier_errors, rows, tests), partial(streed_errors, bits, rows.y)
        works = (ours, theirs, partial(_one_streed_fit, bits, rows.y))
        times = " | ".join(f"{cpu_seconds(work):.3f}" for work in works)
        print(f"| {table} | {len(tests)} | {ours()} | {'yes' if ours() == theirs() else 'NO'} | {times} |")


def _one_streed_fit(bits: np.ndarray, y: np.ndarray) -> None:
    STreeDClassifier(max_depth=DEPTH, cost_complexity=0).fit(bits, y)


if __name__ == "__main__":
    main()
