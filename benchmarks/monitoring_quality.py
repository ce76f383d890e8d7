"""How often monitoring is quiet on fresh rows, and names a changed column: `python -m benchmarks.monitoring_quality`.

Each try draws training rows and other rows from one table, fits a set, and monitors the other rows with their labels.
Then one numeric column is moved by a standard deviation, multiplied by 12 or blanked in a third of its rows.
Exits with 1 if fewer than 19 in 20 of the unchanged samples are quiet.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np
import pandas as pd

from benchmarks.reference import SHARED
from benchmarks.synthetic import synthetic_table
from rulefront import learner, monitor, read_table

TABLES = ("german", "bank-marketing", "adult", "spambase", "biodeg", "mushroom", "soybean")
SIZES = ((60, 100), (60, 5000), (300, 100), (300, 500), (700, 300), (3000, 100), (3000, 1000), (3000, 5000))
METHODS = ("cart", "c45", "ripper", "scorecard")
CHANGES: dict[str, Callable[[pd.Series], pd.Series]] = {
    "moved": lambda values: values + values.std(),
    "rescaled": lambda values: values * 12,
    "blanked": lambda values: values.mask(np.arange(len(values)) % 3 == 0),
}


def tables() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    for name in TABLES:
        table = read_table(SHARED / "data" / f"{name}.csv")
        yield name, table.X, table.y.to_numpy()
    yield "200 columns", *synthetic_table(8000, 200)


def tries(X: pd.DataFrame, y: np.ndarray, count: int, random: np.random.Generator) -> Counter[str]:
    tally: Counter[str] = Counter()
    sizes = [size for size in SIZES if sum(size) <= len(X)]
    for _, (known, fresh) in zip(range(count), cycle(sizes)):
        rows = random.permutation(len(X))
        old, new = rows[:known], rows[known : known + fresh]
        rules = learner(str(random.choice(METHODS))).fit(X.iloc[old], y[old]).ruleset_
        sample = X.iloc[new]
        tally.update(tries=1, quiet=not monitor(rules, sample, y[new]).alert)
        varied = [name for name in sample.select_dtypes("number") if sample[name].nunique() > 1]
        column = str(random.choice(varied or list(X)))
        for change in CHANGES if varied else ["blanked"]:
            found = monitor(rules, sample.assign(**{column: CHANGES[change](sample[column])}))
            tally.update({f"{change} tries": 1, change: any(c.alert and c.name == column for c in found.columns)})
    return tally


def main(count: int) -> int:
    total: Counter[str] = Counter()
    for name, X, y in tables():
        tally = tries(X, y, count, np.random.default_rng(0))
        total.update(tally)
        print(_line(name, tally), flush=True)
    print(_line("all", total))
    return int(total["quiet"] < 0.95 * total["tries"])


def _line(name: str, tally: Counter[str]) -> str:
    named = "".join(f"  {change} {tally[change]}/{tally[f'{change} tries']}" for change in CHANGES)
    return f"{name:16}quiet {tally['quiet']}/{tally['tries']}{named}"


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 40))
