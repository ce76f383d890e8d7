"""How long `rulefront predict` takes on a million rows of CSV: `python -m benchmarks.scoring_speed [METHOD...]`.

The file has a key and 20 columns. The time is that of the whole command, and CPU time is given too, since a busy
computer stretches only the wall clock. Exits with 1 if that is over 10 s.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.synthetic import synthetic_table
from rulefront import learner
from rulefront.data.csv_text import csv_pieces

ROWS, TRAINING_ROWS, MOST_SECONDS = 1_000_000, 5_000, 10


def main(methods: list[str]) -> int:
    X, y = synthetic_table(ROWS)
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        cases, rules, decided = (Path(folder, name) for name in ("cases.csv", "rules.json", "decided.csv"))
        cases.write_bytes(b"".join(csv_pieces(X.assign(account=X.index + 9_400_123_400_000_000))))
        for method in methods:
            fitted = learner(method).fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS]).ruleset_
            fitted.save(rules)
            before, start = os.times(), time.perf_counter()
            command = [sys.executable, "-m", "rulefront", "predict", str(rules), str(cases), "-o", str(decided)]
            subprocess.run(command, check=True)
            wall, after = time.perf_counter() - start, os.times()
            cpu = after.children_user + after.children_system - before.children_user - before.children_system
            size = f"{len(fitted)} rules on {len(fitted.columns)} columns, {cases.stat().st_size / 1e6:.0f} MB"
            print(f"{method:10}{wall:6.1f} s wall{cpu:6.1f} s CPU   {size}", flush=True)
            slowest = max(slowest, cpu)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["cart", "scorecard", "rulefit"]))
