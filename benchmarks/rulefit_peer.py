"""Our RuleFit against that of imodels, at the same number of rules, on the study's ten tables.

    pip install -r requirements-benchmarks.txt
    python -m benchmarks.rulefit_peer [--splits N]

Both get the same stratified 70/30 splits of one-hot columns, without class weights or linear terms. imodels is given
a limit of 3, 10 and 30 rules, and ours the number that it then used. Times are CPU seconds for a whole fit, the
training of the ensemble included.

imodels keeps its shrunken weights, which costs small models dearly, so its rules are also scored after a refit like
ours. Exits with 1 if ours is over half a point less accurate than either, or under 5 times faster.
"""

import argparse
import statistics
import sys
import time
import warnings
from typing import Any

import imodels
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.reference import STUDY_TABLES, load_table
from rulefront.learners.rulefit import RuleFitClassifier

LIMITS = (3, 10, 30)
LEAST_LEAD, LEAST_SPEED_UP = -0.5, 5


def measured(model: Any, split: list[np.ndarray]) -> tuple[float, float]:
    """Test accuracy in percent, and the seconds of the fit."""
    X, X_test, y, y_test = split
    start = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - start
    return 100 * np.mean(model.predict(X_test) == y_test), seconds


def refitted_accuracy(peer: Any, split: list[np.ndarray]) -> float:
    rules = [rule.rule for rule in peer.rules_without_feature_names_]
    matches = [peer.transform(X, rules) for X in split[:2]]
    return measured(LogisticRegression(max_iter=1000), [*matches, *split[2:]])[0]


def contests(table: str, splits: int) -> list[dict[str, Any]]:
    frame, labels = load_table(table)
    X, y = pd.get_dummies(frame).to_numpy(float), pd.factorize(labels, sort=True)[0]
    lines = []
    for seed in range(splits):
        split = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
        for limit in LIMITS:
            peer = imodels.RuleFitClassifier(max_rules=limit, include_linear=False, random_state=seed)
            with warnings.catch_warnings(action="ignore"):
                peer_accuracy, peer_seconds = measured(peer, split)
            # A peer without rules has no match among our settings, and would be beaten for nothing.
            if rules := len(peer.rules_):
                ours = RuleFitClassifier(max_terms=rules, class_weight=None, random_state=seed)
                accuracy, seconds = measured(ours, split)
                lines.append(
                    {
                        "table": table,
                        "limit": limit,
                        "rules, imodels": rules,
                        "rules, ours": len(ours.ruleset_) - 1,
                        "accuracy, imodels": peer_accuracy,
                        "accuracy, refitted": refitted_accuracy(peer, split),
                        "accuracy, ours": accuracy,
                        "seconds, imodels": peer_seconds,
                        "seconds, ours": seconds,
                    }
                )
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--splits", type=int, default=3)
    splits = parser.parse_args().splits
    RuleFitClassifier().fit(*load_table("heart"))
    with threadpool_limits(1):
        fits = pd.DataFrame([line for table in STUDY_TABLES for line in contests(table, splits)])
    by_table = fits.drop(columns="limit").groupby("table", sort=False).mean()
    by_limit = fits.drop(columns="table").groupby("limit").mean()
    print(by_table.round(2).to_string(), by_limit.round(2).to_string(), sep="\n\n")
    leads = [(by_table["accuracy, ours"] - by_table[f"accuracy, {peer}"]).mean() for peer in ("imodels", "refitted")]
    speed_ups = by_table["seconds, imodels"] / by_table["seconds, ours"]
    speed_up = statistics.geometric_mean(speed_ups)
    print(f"\n{len(fits)} pairs of fits. Our mean lead: {leads[0]:+.1f} points, and {leads[1]:+.1f} after the refit.")
    print(f"Ours is {speed_up:.1f} times faster, as the geometric mean, and {speed_ups.min():.1f} times at least.")
    return int(min(leads) < LEAST_LEAD or speed_up < LEAST_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
