"""Frontier's exact mode beside STreeD and ConTree: CPU seconds and training errors of one tree, without class weights.

    pip install --no-deps --target peers pystreed scikit-survival pycontree
    PYTHONPATH=peers python -m benchmarks.exact_speed [--seconds N]

All three get Frontier's yes/no tests. ConTree also gets the table's own columns, on which it tries every threshold.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pycontree import ConTree
from pystreed import STreeDClassifier

from benchmarks.frontier_speed import training_rows
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.learners.frontier.candidates import candidate_tests
from rulefront.learners.frontier.examples import examples_for
from rulefront.learners.frontier.search import TreeSearch
from rulefront.learners.frontier.table import tabulate
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition

TABLES = ("german", "tic-tac-toe", "biodeg", "spambase", "bank-marketing")


def frontier_errors(training: Training, tests: list[Condition], depth: int) -> str:
    search = TreeSearch(tabulate(examples_for(training, False, 0), tests), tests, depth)
    rules = map(search.rule, search.tree(0, 0, 2**depth))
    right = sum(training.count(training.rows.meeting_all(conditions))[label] for conditions, label in rules)
    return f"{len(training) - right}{' (not proved best)' * (search.exact_depth < depth)}"


def peer_errors(solver: Any, X: np.ndarray, y: np.ndarray) -> str:
    return str((solver.fit(X, y).predict(X) != y).sum())


def timed(work: Callable[[], str]) -> str:
    start = time.process_time()
    errors = work()
    return f"{errors} in {time.process_time() - start:.3g} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=10, help="after which a peer gives its best tree so far")
    limit = parser.parse_args().seconds
    warnings.filterwarnings("ignore", "Fitting exceeds")
    print("| Table | Tests | Depth | Frontier | STreeD | ConTree | ConTree, all thresholds |\n" + "|---" * 7 + "|")
    for table in TABLES:
        rows = training_rows(table, None)
        tests = candidate_tests(examples_for(rows, False, 0), rows.forest)
        bits = np.column_stack([test.holds(rows.features) for test in tests]).astype(np.int32)
        cells = encode(inputs_for(rows.features, rows.y, rows.weights, "one_hot"), rows.features, np.float64)
        # The kernels load.
        frontier_errors(rows, tests, 2)
        for depth in (3, 4):
            streed = STreeDClassifier(max_depth=depth, cost_complexity=0, time_limit=limit)
            works = (
                partial(frontier_errors, rows, tests, depth),
                partial(peer_errors, streed, bits, rows.y),
                *(partial(peer_errors, ConTree(max_depth=depth, time_limit=limit), X, rows.y) for X in (bits, cells)),
            )
            print(f"| {table} | {len(tests)} | {depth} | {' | '.join(map(timed, works))} |", flush=True)


if __name__ == "__main__":
    main()
