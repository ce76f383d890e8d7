"""Our scorecard beside FasterRisk's and optbinning's, with the same number of conditions, by ROC AUC on held-out rows.

    python -m venv /tmp/peers && /tmp/peers/bin/pip install fasterrisk==0.1.10 optbinning==0.20.1
    python -m benchmarks.scorecard_peers /tmp/peers/bin/python [--splits N] [--sizes 5,10] [--tables a,b]

FasterRisk pins older libraries than ours, so the peers run in an environment of their own: see `peer_cards.py`.
All three get the same stratified 70/30 splits. Ours has its defaults, but for FasterRisk's 5 points a condition.
Exits with 1 if on any table, averaged over splits and sizes, ours is over half a point behind the better peer.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.reference import SHARED
from rulefront.learners.scorecard import ScorecardClassifier

TABLES = ("caravan", "lending", "hmda", "credit", "wilms")
PEERS = ("FasterRisk", "optbinning")
LEAST_LEAD = -0.5


def splits_of(table: str, splits: int) -> Iterator[list[Any]]:
    """Training and test columns, then their labels, which are True for the class of interest."""
    facts = json.loads((SHARED / "tables" / "datasets.json").read_text())[table]
    text = dict.fromkeys([*facts["categorical"], facts["target"]], str)
    X = pd.read_csv(SHARED / "tables" / f"{table}.csv", dtype=text, keep_default_na=False, na_values=[""])
    y = (X.pop(facts["target"]) == facts["positive"]).to_numpy()
    return (train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed) for seed in range(splits))


def our_cards(X: pd.DataFrame, X_test: pd.DataFrame, y: np.ndarray, sizes: Sequence[int]) -> Iterator[dict[str, Any]]:
    for size in sizes:
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            model = ScorecardClassifier(max_conditions=size, max_points=5).fit(X, y)
        facts = {"conditions": model.ruleset_.length, "seconds": time.process_time() - start}
        yield {"card": "ours", "size": size, "risks": model.predict_proba(X_test)[:, 1], **facts}


def peer_cards(python: str, X: pd.DataFrame, X_test: pd.DataFrame, y: np.ndarray, sizes: Sequence[int]) -> Any:
    """The peers never see the test labels."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        X.to_csv(folder / "train.csv", index=False)
        X_test.to_csv(folder / "test.csv", index=False)
        task = {"y": y.tolist(), "sizes": list(sizes), "categorical": list(X.select_dtypes(exclude="number"))}
        (folder / "task.json").write_text(json.dumps(task))
        script = Path(__file__).with_name("peer_cards.py")
        subprocess.run([python, "-I", script, folder], check=True, stdout=subprocess.DEVNULL)
        return json.loads((folder / "cards.json").read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="the interpreter that has the peers")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--sizes", default="5,10")
    parser.add_argument("--tables", default=",".join(TABLES))
    arguments = parser.parse_args()
    sizes, lines = list(map(int, arguments.sizes.split(","))), []
    for table in arguments.tables.split(","):
        for X, X_test, y, y_test in splits_of(table, arguments.splits):
            with threadpool_limits(1):
                cards = [*our_cards(X, X_test, y, sizes), *peer_cards(arguments.python, X, X_test, y, sizes)]
            lines += [{"table": table, "AUC": 100 * roc_auc_score(y_test, card.pop("risks")), **card} for card in cards]
    fits = pd.DataFrame(lines)
    print(fits.pivot_table(["AUC", "conditions"], ["table", "size"], "card", sort=False).round(1).to_string())
    by_table = fits.pivot_table("AUC", "table", "card", sort=False)
    leads = by_table["ours"] - by_table[list(PEERS)].max(axis=1)
    print(f"\n{by_table.assign(lead=leads).round(2).to_string()}\n\nMedian CPU seconds for a fit:")
    print(fits.groupby("card", sort=False)["seconds"].median().round(2).to_string(header=False))
    return int(leads.min() < LEAST_LEAD)


if __name__ == "__main__":
    sys.exit(main())
