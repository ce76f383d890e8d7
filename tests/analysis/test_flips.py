"""The smallest change gives the decision that it promises, for every way to decide."""

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet, explain
from rulefront.analysis import flips
from tests.rules.test_ways import EXAMPLES
from tests.tables import mixed_table

WARY = {"wary box": EXAMPLES["nearest box"] + " ABSTAIN BELOW 0.6 MARGIN 0.3"}


@pytest.mark.parametrize("most_cells", [0, 100_000], ids=["guessed", "searched"])
@pytest.mark.parametrize("name", EXAMPLES | WARY)
def test_a_promise_comes_true(name, most_cells, monkeypatch):
    monkeypatch.setattr(flips, "_MOST_CELLS_TRIED", most_cells)
    rules, X = RuleSet.from_text((EXAMPLES | WARY)[name]), mixed_table(seed=3, gaps=0.2)[0]
    promised = 0
    for place in np.random.default_rng(len(name)).choice(len(X), 12):
        row = X.iloc[place].to_dict()
        if flip := explain(rules, row, X).flip:
            both = pd.DataFrame([row, row | flip.changes])
            before, after = rules.predict(both)
            assert before != after == flip.label and rules.deciding_rules(both)[1] == flip.rule
            promised += 1
    assert promised


def test_a_change_passes_over_the_undecided_and_ends_it():
    rules = RuleSet.from_text(
        "IF a > 0 AND b > 0 THEN yes IF a <= 0 AND b <= 0 THEN no ELSE no UNMATCHED BY NEAREST RULE ABSTAIN BELOW 0.9"
    )
    X = pd.DataFrame({"a": [0, 1], "b": [0, 1]})
    assert explain(rules, {"a": 0, "b": 0}, X).flip.changes == {"a": 1, "b": 1}
    assert len(explain(rules, {"a": 1, "b": 0}, X).flip.changes) == 1
