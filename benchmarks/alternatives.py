"""How many alternatives are offered, how fast, and how good they are: `python -m benchmarks.alternatives`.

A default comparison sees a sample of a table whose columns overlap. A set's true score is its balanced accuracy on up
to 4,000 of the other rows. The gap is the alternatives' mean true score less the recommended set's, in points.
"without" is the same gap for the answer to doing without the recommended set's first column, against the set that a
new comparison without that column recommends. The bias is that of the alternatives' estimates.
"""

import argparse
import time
import warnings
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import rulefront
from benchmarks.recommendation import _table as public_table
from rulefront.search.records import Solution

# By table, the rows in a sample.
TABLES = {"copies": 1000, "copies-4": 1500, "spambase": 800, "adult": 800, "credit": 800, "lending": 1500}
_TRUE_ROWS = 4000


def copies(rows: int, classes: int = 2, seed: int = 0, noise: float = 0.3) -> pd.DataFrame:
    """Three hidden causes, each measured by four noisy columns, and four columns of noise."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(3, rows))
    columns = {
        f"{name}{n}": cause + random.normal(0, noise, rows)
        for name, cause in zip("abc", causes, strict=True)
        for n in range(4)
    }
    columns |= {f"noise{n}": random.normal(size=rows) for n in range(4)}
    a, b, c = causes + random.normal(0, 0.3, causes.shape)
    label = ((a > 0.3) & (b > -0.5)) | (c > 1) if classes == 2 else (2 * (a > 0) + (b > 0) + 4 * (c > 0.5)) % classes
    return pd.DataFrame(columns).round(2).assign(label=[f"class {each:d}" for each in label])


def _trial(name: str, seed: int, again: bool) -> dict[str, Any]:
    made = name.startswith("copies")
    table = copies(TABLES[name] + _TRUE_ROWS, int(name[7:] or 2), seed) if made else public_table(name)
    order = np.random.default_rng(seed).permutation(len(table))
    sample, others = table.iloc[order[: TABLES[name]]], table.iloc[order[TABLES[name] :][:_TRUE_ROWS]]

    def true(solution: Solution | None) -> float:
        assert solution is not None
        return 100 * rulefront.evaluate(solution.ruleset, others, others["label"]).balanced_accuracy

    result = rulefront.compare(sample, seed=seed)
    best, start = result.recommended, time.process_time()
    found = result.alternatives()
    seconds, scores = time.process_time() - start, np.array([true(each) for each in found])
    assert best is not None
    row = {
        "table": name,
        "offered": len({frozenset(each.ruleset.columns) for each in found}),
        "CPU s": seconds,
        "gap": scores.mean() - true(best),
        "rules": best.train.rules,
        "their rules": np.mean([each.train.rules for each in found]),
        "bias": np.mean([100 * result.estimate_of(each).score for each in found] - scores),
    }
    if again:
        column = best.ruleset.columns[0]
        anew = rulefront.compare(sample, seed=seed, ignore=[column]).recommended
        row["without"] = true(result.alternatives(without=[column])[0]) - true(anew)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--without", action="store_true", help="takes a second comparison")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    runs = pd.DataFrame(_trial(name, seed, given.without) for name, seed in product(given.tables, range(given.seeds)))
    by_table = runs.groupby("table", sort=False).mean()
    by_table.loc["mean"] = by_table.mean()
    print(by_table.round(2).to_string())
    fewest, slowest, worst = runs["offered"].min(), runs["CPU s"].max(), runs["gap"].min()
    print(
        f"In any one trial: at least {fewest} offered, in at most {slowest:.2f} s, and a gap of {worst:.2f} at worst."
    )


if __name__ == "__main__":
    main()
