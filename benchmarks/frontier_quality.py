"""Frontier against class-weighted CART under the benchmark protocol, paired on the same splits.

python -m benchmarks.frontier_quality study|small|unseen|further|keel [--seeds 3] [--folds 10] [--cache FOLDER]
"""

import argparse
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.frontier_splits import FOLDS, GROUPS, Case, figures
from rulefront.learners.frontier import FrontierClassifier
from rulefront.metrics.evaluation import measure

# Chosen on seeds 100 to 109.
FIXED: dict[str, dict[str, Any]] = {
    "fewest rules": {"crep_penalty": 0.01, "rule_penalty": 0.02, "max_rules": 4, "max_depth": 3},
    "CREP near 1.57": {"crep_penalty": 0.07, "rule_penalty": 0.001, "smoothing": 200, "overlap": True},
    "CREP near 2.5": {"crep_penalty": 0.018, "rule_penalty": 0.002, "smoothing": 200, "overlap": True},
}
FIGURES = ["score", "rules", "CREP", "test CREP"]


def results(case: Case) -> list[tuple]:
    ours = case.search("frontier")
    found = {"cart": case.rival("cart")["pick"], "frontier": ours["pick"], "its trees alone": ours["tree"]}
    for name, params in FIXED.items() if case.group == "study" else ():
        ruleset = FrontierClassifier(**params).fit_prepared(case.problem.training).ruleset
        train, test = (measure(ruleset, case.problem.parts[part]) for part in ("train", "test"))
        found[name] = figures(train, test)
    return [(case.table, case.seed, name, *row) for name, row in found.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=GROUPS)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--folds", type=int, default=FOLDS, help="run only this many of the ten folds")
    parser.add_argument("--tables", nargs="+", help="run only these of the group's tables")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "frontier-benchmark")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    plan = product(given.tables or GROUPS[given.group], seeds, range(given.folds))
    frame = pd.DataFrame(
        [row for table, seed, fold in plan for row in results(Case(given.group, table, seed, fold, given.cache))],
        columns=["table", "seed", "method", *FIGURES],
    )
    picks = frame[frame["method"].isin(["cart", "frontier"])]
    print(picks.pivot_table(FIGURES, "table", "method").round(2).to_string(), end="\n\n")
    print(frame.groupby("method", sort=False)[FIGURES].mean().round(3).to_string(), end="\n\n")
    scores = frame.pivot_table("score", ["table", "seed"], "method")
    for name in ("frontier", "its trees alone"):
        lead = scores[name] - scores["cart"]
        # The folds of one seed share their test rows, so only seeds count as repeats.
        error = (lead.groupby("table").sem() ** 2).mean() ** 0.5 / frame["table"].nunique() ** 0.5
        print(f"Lead over CART, {name}: {lead.mean():.2f} points, standard error {error:.2f}")
    by_seed = (scores["frontier"] - scores["cart"]).groupby("seed").mean()
    print("Frontier's lead by seed:", *by_seed.round(2))


if __name__ == "__main__":
    main()
