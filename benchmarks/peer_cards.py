"""The peers' side of `scorecard_peers.py`. It runs in their environment, on a folder of files, without Rulefront.

FasterRisk takes yes/no columns: one for each category, each gap and each of a number's 19 twentieths.
optbinning bins each column itself. A column of b bins counts as b - 1 conditions, and its bin for gaps as none.
Its columns are taken by information value, with the limit on bins that fits the training rows best. Its points
are not rounded.
"""

import json
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreOptimizer
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

QUANTILES = np.arange(1, 20) / 20
BIN_LIMITS = (2, 3, 4, 6)


def yes_no_columns(train: pd.DataFrame, both: pd.DataFrame) -> Iterator[pd.Series]:
    for name, cells in train.items():
        if cells.dtype == object:
            yield from (both[name] == value for value in cells.dropna().unique())
        else:
            yield from (both[name] <= cut for cut in cells.quantile(QUANTILES, interpolation="lower").unique())
        yield both[name].isna()


def fasterrisk_card(train: pd.DataFrame, test: pd.DataFrame, y: np.ndarray, size: int) -> tuple[int, np.ndarray]:
    columns = np.column_stack(list(yes_no_columns(train, pd.concat([train, test])))).astype(float)
    X, X_test = np.split(columns[:, columns[: len(train)].std(axis=0) > 0], [len(train)])
    optimizer = RiskScoreOptimizer(X, 2.0 * y - 1, size)
    optimizer.optimize()
    _, _, points = optimizer.get_models(0)
    return int(np.count_nonzero(points)), X_test @ points


def binnings(train: pd.DataFrame, y: np.ndarray) -> dict[int, pd.DataFrame]:
    """By the limit on bins, the columns that part at all, the most informative first."""
    found = {}
    for limit in BIN_LIMITS:
        summary = BinningProcess(list(train), max_n_bins=limit).fit(train, y).summary()
        found[limit] = summary[summary["n_bins"] > 1].sort_values("iv", ascending=False, kind="stable")
    return found


def optbinning_card(
    train: pd.DataFrame, test: pd.DataFrame, y: np.ndarray, size: int, ranked: dict[int, pd.DataFrame]
) -> tuple[int, np.ndarray]:
    cards = []
    for limit, summary in ranked.items():
        names, conditions = list[str](), 0
        for name, bins in zip(summary["name"], summary["n_bins"], strict=True):
            if conditions + bins - 1 <= size:
                names, conditions = [*names, name], conditions + bins - 1
        card = Scorecard(BinningProcess(names, max_n_bins=limit), LogisticRegression(max_iter=1000))
        card.fit(train[names], y, metric_missing="empirical")
        cards.append((log_loss(y, card.predict_proba(train[names])), conditions, card.predict_proba(test[names])[:, 1]))
    return min(cards, key=lambda card: card[0])[1:]


def main(folder: Path) -> None:
    task = json.loads((folder / "task.json").read_text())
    read: dict[str, Any] = {"dtype": dict.fromkeys(task["categorical"], str), "keep_default_na": False, "na_values": ""}
    train, test = (pd.read_csv(folder / f"{part}.csv", **read) for part in ("train", "test"))
    y, cards, start = np.array(task["y"], dtype=int), [], time.process_time()
    ranked = binnings(train, y)
    binning_seconds = time.process_time() - start
    for size in task["sizes"]:
        for name in ("FasterRisk", "optbinning"):
            start = time.process_time()
            if name == "FasterRisk":
                conditions, risks = fasterrisk_card(train, test, y, size)
            else:
                conditions, risks = optbinning_card(train, test, y, size, ranked)
            seconds = time.process_time() - start + binning_seconds * (name == "optbinning")
            cards.append(
                {"card": name, "size": size, "conditions": int(conditions), "seconds": seconds, "risks": risks.tolist()}
            )
    (folder / "cards.json").write_text(json.dumps(cards))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
