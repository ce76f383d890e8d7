"""How a fit grows from 20,000 to 200,000 rows: `python -m benchmarks.row_scaling [METHOD ...]`.

An approximator is handed a fitted ensemble, whose training is not counted. Memory is the table's, plus the rise in
the peak of a process of its own. It needs Linux. Exits with 1 if time grows over 20-fold or memory over 12-fold.
"""

import argparse
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.synthetic import synthetic_table
from rulefront.ensembles.models import default_ensemble
from rulefront.learners.base import Approximator, RuleLearner
from rulefront.learners.registry import METHODS, learner

SIZES = (20_000, 200_000)
MOST_GROWTH = (20, 12)
_ROWS_TO_WARM_UP = 500


def resident_megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


@threadpool_limits.wrap(1)
def fit_cost(model: RuleLearner, X: pd.DataFrame, y: np.ndarray) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    model.fit(X[:_ROWS_TO_WARM_UP], y[:_ROWS_TO_WARM_UP])
    # Linux resets the peak on this word.
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident_megabytes("VmRSS"), time.process_time()
    model.fit(X, y)
    return time.process_time() - start, resident_megabytes("VmHWM") - before + X.memory_usage().sum() / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", metavar="METHOD")
    models = {method: learner(method) for method in parser.parse_args().methods or METHODS}
    X, y = synthetic_table(SIZES[-1])
    ensembles = [default_ensemble(0).fit(pd.get_dummies(X[:rows]), y[:rows]) for rows in SIZES]
    print("| method | CPU seconds | growth | MB | growth |\n|---|---|---|---|---|")
    within = True
    for method, model in models.items():
        costs = []
        for rows, ensemble in zip(SIZES, ensembles, strict=True):
            if isinstance(model, Approximator):
                model.ensemble = ensemble
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                costs.append(process.submit(fit_cost, model, X[:rows].copy(), y[:rows]).result())
        (fast, light), (slow, heavy) = costs
        within &= slow / fast <= MOST_GROWTH[0] and heavy / light <= MOST_GROWTH[1]
        seconds, memory = (
            f"{fast:.2f} to {slow:.2f} | {slow / fast:.1f}×",
            f"{light:.0f} to {heavy:.0f} | {heavy / light:.1f}×",
        )
        print(f"| `{method}` | {seconds} | {memory} |", flush=True)
    return int(not within)


if __name__ == "__main__":
    sys.exit(main())
