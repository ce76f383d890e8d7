"""Our whole `fit(X, y)` against Weka's on all of spambase, in CPU time, with kernels and the JVM warm.

    python -m benchmarks.weka_speed [c45] [j48graft] [ripper]

Needs a JDK and Weka 3.6 (Debian's `weka`, or set WEKA_JAR). Exits with 1 if Weka is faster at the same task.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import rulefront
from benchmarks.reference import load_table
from benchmarks.yardstick import cpu_seconds

WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
WEKA_CLASSES = {
    "c45": "weka.classifiers.trees.J48",
    "j48graft": "weka.classifiers.trees.J48graft",
    "ripper": "weka.classifiers.rules.JRip",
}
WARMING_FITS, TIMED_FITS = 5, 7


def as_arff(X: pd.DataFrame, y: pd.Series) -> str:
    """For a table of numbers."""
    attributes = [f"@attribute x{index} numeric" for index in range(X.shape[1])]
    header = ["@relation table", *attributes, f"@attribute class {{{','.join(sorted(set(y)))}}}", "@data", ""]
    return "\n".join(header) + pd.concat([X, y], axis=1).to_csv(header=False, index=False, na_rep="?")


def time_weka(method: str, X: pd.DataFrame, y: pd.Series) -> tuple[float, int]:
    """Seconds for a fit, and the number of rules."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.arff"
        table.write_text(as_arff(X, y))
        driver = Path(__file__).with_name("WekaSpeed.java")
        command = ["java", "-cp", WEKA_JAR, driver, table, WEKA_CLASSES[method], WARMING_FITS, TIMED_FITS]
        output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, rules = output.split()
    return float(seconds), int(rules)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", help="by default, all three")
    methods = parser.parse_args().methods or list(WEKA_CLASSES)
    if not set(methods) <= set(WEKA_CLASSES):
        parser.error(f"the methods are {', '.join(WEKA_CLASSES)}")
    if not (WEKA_JAR.is_file() and shutil.which("javac")):
        parser.error(f"this benchmark needs a JDK, and Weka at {WEKA_JAR}")
    X, y = load_table("spambase")
    print("| method | Weka (s) | ours (s) | times faster | Weka's rules | our rules | ours at our defaults (s) |")
    print("|---" * 7 + "|")
    slower = False
    for method in methods:
        theirs, their_rules = time_weka(method, X, y)
        model = rulefront.learner(method, class_weight=None, simplify=False)
        ours, by_default = (cpu_seconds(partial(m.fit, X, y), TIMED_FITS) for m in (model, rulefront.learner(method)))
        times = f"{theirs:.3f} | {ours:.3f} | {theirs / ours:.1f}"
        print(f"| {method} | {times} | {their_rules} | {len(model.ruleset_)} | {by_default:.3f} |", flush=True)
        slower |= ours > theirs
    return int(slower)


if __name__ == "__main__":
    sys.exit(main())
