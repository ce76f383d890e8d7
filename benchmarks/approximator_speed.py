"""One fit of each approximator against its reference's recorded time, both in yardstick units.

python -m benchmarks.approximator_speed [METHOD ...]
"""

import argparse
import statistics
from typing import Any

import rulefront
from benchmarks.reference import ORACLE_TABLES, reference_runs, reference_split, xgb_50x3
from benchmarks.yardstick import cpu_seconds, yardstick_seconds

BASES = {"rulecosi": "xgb_50x3", "fbt": "xgb_50x3", "rerx": "mlp_1"}
# Where our defaults ask for less work than the reference's, its own settings are timed too.
REFERENCE_SETTINGS: dict[str, dict[str, Any]] = {
    "rulecosi": {"min_coverage": 0.0, "class_weight": None, "simplify": False}
}


def fit_seconds(method: str, table: str, params: dict[str, Any]) -> float:
    """Training the ensemble is left out and reading it is not. Re-RX's time includes training its networks."""
    on_trees = BASES[method] == "xgb_50x3"
    X, y, _, _ = reference_split(table, one_hot=on_trees)
    if on_trees:
        params = params | {"ensemble": xgb_50x3().fit(X.to_numpy(), y)}
    model = rulefront.learner(method, **params)
    return cpu_seconds(lambda: model.fit(X, y))


def report(method: str, params: dict[str, Any], yardstick: float) -> None:
    runs = reference_runs(method, BASES[method])
    print(f"\n{method}, " + (", ".join(f"{name}={value}" for name, value in params.items()) or "defaults"))
    print(f"{'table':<16}{'ours, ms':>10}{'reference, s':>14}{'speed-up':>10}")
    speed_ups = []
    for table in ORACLE_TABLES:
        run, seconds = runs[table], fit_seconds(method, table, params)
        # A reference that was stopped has a time such as "> 139", which counts as that lower bound.
        reference = float(str(run["cpu_seconds"]).removeprefix(">"))
        speed_ups.append((reference / run["yardstick_seconds"]) / (seconds / yardstick))
        print(f"{table:<16}{seconds * 1000:>10.1f}{run['cpu_seconds']:>14}{_times(speed_ups[-1], run['finished']):>10}")
    all_finished = all(runs[table]["finished"] for table in ORACLE_TABLES)
    print(f"{'geometric mean':<40}{_times(statistics.geometric_mean(speed_ups), all_finished):>10}")


def _times(speed_up: float, exact: bool) -> str:
    return f"{'' if exact else '> '}{speed_up:.0f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=f"any of {', '.join(BASES)} (default: all)")
    methods = parser.parse_args().methods or list(BASES)
    if unknown := [method for method in methods if method not in BASES]:
        parser.error(f"no reference times for {', '.join(unknown)}; choose from {', '.join(BASES)}")
    yardstick = yardstick_seconds()
    print(f"Yardstick: {yardstick:.2f} CPU seconds")
    for method in methods:
        report(method, {}, yardstick)
        if method in REFERENCE_SETTINGS:
            report(method, REFERENCE_SETTINGS[method], yardstick)


if __name__ == "__main__":
    main()
