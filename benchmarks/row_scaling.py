"""How a fit's CPU time grows from 20,000 to 200,000 rows: `python -m benchmarks.row_scaling METHOD ...`.

The table is synthetic, with 16 numeric and 4 categorical columns, gaps and noisy labels. An approximator is handed
a fitted ensemble, whose training is not timed. Exits with 1 if ten times the rows take over 20 times as long.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.yardstick import cpu_seconds
from rulefront.ensembles.models import default_ensemble
from rulefront.learners.base import Approximator
from rulefront.learners.registry import METHODS, learner

SIZES = (20_000, 200_000)
MOST_GROWTH = 20


def synthetic_table(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    cells, y = make_classification(rows, 20, n_informative=10, flip_y=0.1, weights=[0.7], random_state=0)
    X = pd.DataFrame(cells).add_prefix("x").mask(np.random.default_rng(0).random(cells.shape) < 0.02)
    return X.assign(**{name: pd.qcut(X[name], 6, labels=list("abcdef")) for name in X.columns[:4]}), y


def fit_seconds(method: str, X: pd.DataFrame, y: np.ndarray) -> float:
    model = learner(method)
    if isinstance(model, Approximator):
        model.ensemble = default_ensemble(0).fit(pd.get_dummies(X), y)
    return cpu_seconds(lambda: model.fit(X, y), repeats=3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="+", choices=METHODS, metavar="METHOD")
    methods = parser.parse_args().methods
    X, y = synthetic_table(SIZES[-1])
    print(f"| method | {SIZES[0]:,} rows, s | {SIZES[1]:,} rows, s | growth |\n|---|---|---|---|")
    growths = []
    for method in methods:
        small, large = (fit_seconds(method, X[:rows], y[:rows]) for rows in SIZES)
        growths.append(large / small)
        print(f"| {method} | {small:.2f} | {large:.2f} | {growths[-1]:.1f}× |", flush=True)
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
