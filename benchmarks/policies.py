"""What the recommended set achieves under limits and costs: `python -m benchmarks.policies budget|floor|money`.

A default comparison sees 70% of a table, and its recommended set is scored on the other rows. The yardstick is an
XGBoost, tuned for log loss by cross-validation on the same 70%, and cut on the held-out rows themselves so that it
meets the limit exactly. For `money`, level 0 is a table's own amounts, and others add log-normal ones of that sigma.
"ensemble saved" sets XGBoost's chance times the amount against its answers by count, and "ceiling" against the rules'.
"""

import argparse
import json
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.model_selection import train_test_split

import rulefront
from benchmarks.reference import SHARED, load_table, table_facts
from rulefront import Costs, Limits

FACTS = json.loads((SHARED / "tables" / "datasets.json").read_text())
GROUPS = {
    "named": ("caravan", "lending", "hmda", "credit", "wilms"),
    "further": ("email", "bank-marketing", "adult", "spambase"),
}
LEVELS = {"budget": (0.03, 0.1), "floor": (0.8, 0.95), "precision": (2.5,), "money": (0, 1, 2)}
# A false alarm's share of the cost that breaks even, and whether it grows with the amount.
SHAPES = {"even": (1.0, False), "cheap": (0.25, False), "both": (1.0, True)}
_MOST_ROWS = 8000


def policy_table(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The columns, and whether each row is of the rarer class."""
    if name in table_facts():
        X, y = load_table(name)
    else:
        facts = FACTS[name]
        X = pd.read_csv(SHARED / "tables" / f"{name}.csv", keep_default_na=False, na_values=[""])
        X = X.drop(columns=[facts[role] for role in ("time",) if role in facts])
        X, y = (
            X.drop(columns=facts["target"]).astype(dict.fromkeys(facts["categorical"], "category")),
            X[facts["target"]],
        )
    rows = X.index if name in GROUPS["named"] else X.sample(min(len(X), _MOST_ROWS), random_state=0).index
    X = X.astype({column: "category" for column in X if X[column].dtype.kind not in "iuf"})
    return X.loc[rows], (y == y.value_counts().idxmin()).loc[rows]


def boosted_chances(X: pd.DataFrame, y: pd.Series, held_out: pd.DataFrame) -> np.ndarray:
    rows, tried = xgboost.DMatrix(X, y, enable_categorical=True), []
    shared = {"objective": "binary:logistic", "eta": 0.1, "subsample": 0.8, "colsample_bynode": 0.5, "nthread": 1}
    for depth in (2, 4):
        losses: Any = xgboost.cv(shared | {"max_depth": depth}, rows, 400, 3, early_stopping_rounds=15)[
            "test-logloss-mean"
        ]
        tried.append((losses.min(), depth, len(losses)))
    _, depth, rounds = min(tried)
    model = xgboost.train(shared | {"max_depth": depth}, rows, rounds)
    return model.predict(xgboost.DMatrix(held_out, enable_categorical=True))


def _trial(name: str, level: float, seed: int, job: str, methods: list[str] | None, shape: str) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    X, y = policy_table(name)
    if job == "money" and level:
        X["drawn amount"] = np.random.default_rng(seed).lognormal(8, level, len(X)).round()
    X, new, y, truth = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
    frame, truth = X.assign(label=np.where(y, "yes", "no")), truth.to_numpy()

    def flags(**choices: Any) -> tuple[np.ndarray, dict[str, Any]]:
        result = rulefront.compare(frame, methods=methods, seed=seed, **choices)
        best = result.recommended or result.nearest
        assert best is not None
        size = {"rules": best.train.rules, "CREP": best.train.micro_crep, "Frontier": best.method == "frontier"}
        return best.ruleset.predict(new) == "yes", {"table": name, "level": level, **size}

    if job == "money":
        column = "drawn amount" if level else FACTS[name]["amount"]
        share, grows = SHAPES[shape]
        # A false alarm forgoes a profit. At a share of 1, declining every loan costs as much as granting every one.
        profit, usual = share * float((X[column] * y).sum() / (~y).sum()), float(X[column][y].mean())
        rate, amounts = profit / float(X[column][~y].mean()), new[column].to_numpy()
        forgone = rate * amounts if grows else profit

        def saved(by_amount: np.ndarray, by_count: np.ndarray) -> float:
            lost = [np.where(truth, amounts * ~each, forgone * each).sum() for each in (by_amount, by_count)]
            return float(1 - lost[0] / lost[1])

        by_amount, found = flags(costs=Costs("yes", column, f"{rate}*{column}" if grows else profit))
        by_count, chances = flags(costs=Costs("yes", usual, profit))[0], boosted_chances(X, y, new)
        cheapest = chances * amounts > (1 - chances) * forgone
        return found | {
            "saved": saved(by_amount, by_count),
            "ensemble saved": saved(cheapest, chances * usual > (1 - chances) * profit),
            "ceiling": saved(cheapest, by_count),
        }
    hits = truth[np.argsort(-boosted_chances(X, y, new))].cumsum()
    if job == "budget":
        flagged, found = flags(limits=Limits("yes", max_flagged=level))
        return found | {
            "of budget": flagged.mean() / level,
            "of ensemble": flagged[truth].sum() / hits[int(level * len(new)) - 1],
        }
    if job == "precision":
        floor = min(level * y.mean(), 0.9)
        flagged, found = flags(limits=Limits("yes", min_precision=floor))
        most = hits[hits / np.arange(1, len(hits) + 1) >= floor].max(initial=1)
        return found | {"over floor": truth[flagged].mean() - floor, "of ensemble": flagged[truth].sum() / most}
    flagged, found = flags(limits=Limits("yes", min_recall=level))
    cleared = len(new) - 1 - hits.searchsorted(level * truth.sum())
    return found | {"over floor": flagged[truth].mean() - level, "of ensemble": (~flagged).sum() / cleared}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=LEVELS)
    parser.add_argument("--tables", choices=GROUPS, default="named")
    parser.add_argument("--shape", choices=SHAPES, default="even")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", type=lambda text: text.split(","))
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    every = product(GROUPS[given.tables], LEVELS[given.job], range(given.seeds))
    trials = zip(*(each for each in every if each[1] or "amount" in FACTS.get(each[0], {})), strict=True)
    with ProcessPoolExecutor(given.workers) as pool:
        runs = pd.DataFrame(pool.map(partial(_trial, job=given.job, methods=given.methods, shape=given.shape), *trials))
    print(runs.groupby(["table", "level"]).mean().round(3).to_string())
    if "over floor" in runs:
        print(f"Over 5 points under the floor: {(runs['over floor'] < -0.05).sum()} of {len(runs)}")
    print(runs.drop(columns=["table", "level"]).astype(float).agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
