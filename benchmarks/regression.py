"""The recommended set for amounts, beside other methods: `python -m benchmarks.regression GROUP [--peers]`.

A default comparison gets 70% of a table, 2,000 rows at most, and keeps a fifth of those for testing. The others learn
from them all, on one-hot columns, with as many leaves or rules as the recommended set has. Each is scored by R² on up
to 4,000 further rows. `--peers` needs `pip install pystreed==1.4.0 cubist==1.2.2`. `time` sets a comparison of ames
beside one of the same table with two classes.
"""

import argparse
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import rulefront
from benchmarks.amount_tables import GROUPS, amount_table

_SHARE, _MOST_ROWS, _TRUE_ROWS = 0.7, 2000, 4000
_STREED_DEPTH, _STREED_SECONDS = 4, 20


def divided(name: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = amount_table(name)
    order, size = np.random.default_rng(seed).permutation(len(table)), min(int(_SHARE * len(table)), _MOST_ROWS)
    return table.iloc[order[:size]], table.iloc[order[size:][:_TRUE_ROWS]]


def _others(rules: int, peers: bool) -> dict[str, Any]:
    models = {"tree": DecisionTreeRegressor(max_leaf_nodes=max(rules, 2), random_state=0)}
    if peers:
        from cubist import Cubist
        from pystreed import STreeDRegressor

        splits = min(rules, 2**_STREED_DEPTH) - 1
        models["STreeD"] = STreeDRegressor(
            max_depth=_STREED_DEPTH,
            max_num_nodes=splits,
            cost_complexity=0,
            min_leaf_node_size=10,
            time_limit=_STREED_SECONDS,
        )
        # Each of its rules holds a linear model.
        models["Cubist"] = Cubist(n_rules=rules, random_state=0)
    return models


def _trial(name: str, seed: int, peers: bool) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    sample, rest = divided(name, seed)
    result = rulefront.compare(sample, seed=seed, task="regression")
    best, estimate = result.recommended, result.estimate
    assert best is not None and estimate is not None
    true = rulefront.evaluate(best.ruleset, rest, rest["amount"])
    assert true.r2 is not None
    found: dict[str, Any] = {"table": name, "rules": best.train.rules, "CREP": best.train.micro_crep, "R²": true.r2}
    cells = pd.get_dummies(pd.concat([sample, rest])[list(result.rows_context.table.X)]).astype(float)
    cells = cells.fillna(cells.iloc[: len(sample)].median()).to_numpy()
    for title, model in _others(best.train.rules, peers).items():
        model.fit(cells[: len(sample)], sample["amount"].to_numpy())
        found[title] = r2_score(rest["amount"], model.predict(cells[len(sample) :]))
    return found | {
        "lead": true.r2 - found["tree"],
        "in range": true.within_range,
        "bias": estimate.score - true.r2,
        "held": estimate.low <= true.r2 <= estimate.high,
        "width": estimate.high - estimate.low,
    }


def _time_ames() -> None:
    amounts = amount_table("ames")
    tables = {"amounts": amounts, "classes": amounts.assign(amount=amounts["amount"] > amounts["amount"].median())}
    seconds = dict.fromkeys(tables, 0.0)
    for name, table in 2 * list(tables.items()):
        # The first round loads the kernels.
        start = time.process_time()
        rulefront.compare(table)
        seconds[name] = time.process_time() - start
    print(f"CPU seconds: {seconds}. Ratio {seconds['amounts'] / seconds['classes']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("group", choices=[*GROUPS, "time"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    if given.group == "time":
        return _time_ames()
    cases = zip(*product(GROUPS[given.group], range(given.seeds)), strict=True)
    with ProcessPoolExecutor(given.workers) as pool:
        runs = pd.DataFrame(pool.map(partial(_trial, peers=given.peers), *cases))
    by_table = runs.groupby("table", sort=False).mean()
    by_table.loc["mean"] = by_table.mean()
    print(by_table.round(3).to_string())


if __name__ == "__main__":
    main()
