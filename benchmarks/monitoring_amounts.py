"""How often monitoring of amounts is quiet, and how often it sees a change: `python -m benchmarks.monitoring_amounts`.

Each try draws training rows and other rows from one table, fits a set, and monitors the other rows with their true
amounts. Half of the sets promise their figures on test rows, as a run's do. Then the true amounts are moved by half a
standard deviation, or shuffled; or the rows are drawn from the half that gets the higher amounts.
Exits with 1 if fewer than 19 in 20 of the unchanged samples are quiet.
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd

from benchmarks.reference import SHARED
from rulefront import RuleSet, monitor, read_table
from rulefront.learners.registry import REGRESSOR_NAMES, regressor
from rulefront.model.amount_shifts import AmountCheck
from rulefront.rules.model_schema import AmountPromise

TARGETS = {
    "ames": "Sale_Price",
    "auto": "mpg",
    "concrete": "compressive_strength",
    "hitters": "Salary",
    "hotel": "avg_price_per_room",
}
# Nearly every car has a name of its own. Rules that test it do fail on fresh rows, so an alert would be right.
LEFT_OUT = {"auto": ["name"]}
SIZES = ((60, 100), (120, 30), (150, 70), (300, 100), (300, 500), (60, 2000), (1500, 100), (1500, 900), (3000, 5000))
CHANGES = ("moved", "shuffled", "higher")


def promising(rules: RuleSet, X: pd.DataFrame, y: np.ndarray) -> RuleSet:
    schema, amounts = rules.schema, rules.decide(X).amounts
    assert schema is not None and amounts is not None
    baseline = replace(schema.baseline, amounts=AmountPromise.of("test", amounts, y))
    return rules.with_schema(replace(schema, baseline=baseline))


def tries(X: pd.DataFrame, y: np.ndarray, count: int, random: np.random.Generator) -> Counter[str]:
    tally: Counter[str] = Counter()
    sizes = [(known, fresh) for known, fresh in SIZES if known + fresh + known // 4 <= len(X)]
    for _, (known, fresh) in zip(range(count), cycle(sizes)):
        old, new, test, _rest = np.split(random.permutation(len(X)), np.cumsum([known, fresh, known // 4]))
        rules = regressor(str(random.choice(list(REGRESSOR_NAMES)))).fit(X.iloc[old], y[old]).ruleset_
        rules = promising(rules, X.iloc[test], y[test]) if random.random() < 0.5 else rules
        sample = X.iloc[new]
        tally.update(tries=1, quiet=not monitor(rules, sample, y[new]).alert)
        for change, truth in (("moved", y[new] + y.std() / 2), ("shuffled", random.permutation(y[new]))):
            score = monitor(rules, sample, truth).score
            tally[change] += isinstance(score, AmountCheck) and bool(score.alerts)
        mean = monitor(rules, sample.iloc[rules.predict(sample).argsort()[fresh // 2 :]]).mean_amount
        tally["higher"] += bool(mean and mean.alert)
    return tally


def main(count: int) -> int:
    warnings.simplefilter("ignore", UserWarning)
    total: Counter[str] = Counter()
    for name, target in TARGETS.items():
        table = read_table(SHARED / "tables" / f"{name}.csv", target, ignore=LEFT_OUT.get(name, ()))
        tally = tries(table.X, table.y.to_numpy(), count, np.random.default_rng(0))
        total.update(tally)
        print(_line(name, tally), flush=True)
    print(_line("all", total))
    return int(total["quiet"] < 0.95 * total["tries"])


def _line(name: str, tally: Counter[str]) -> str:
    return f"{name:10}{tally['tries']} tries" + "".join(f"  {what} {tally[what]}" for what in ("quiet", *CHANGES))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 40))
