from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, entropy
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score
from sklearn.tree import DecisionTreeClassifier

from rulefront import Costs, RuleSet, difference, evaluate, explain, group_rates, suggest
from rulefront.rules.ruleset import Rule
from tests.rules.random_rules import random_list, random_tree
from tests.tables import mixed_table

FIRST = RuleSet.from_text('IF colour IN {red, "<5"} THEN high ELSE low')
SECOND = RuleSet.from_text("IF colour = red THEN high ELSE IF age > 50 AND owner = True THEN high ELSE low")
COSTS = Costs("high", 5, 2)


def cost_per_row(y, predicted):
    return np.where(y == predicted, 0, np.where(y == "high", 5, 2)).mean()


def test_costs_and_rates():
    X, y = mixed_table(noise=0.3)
    figures, predicted = evaluate(FIRST, X, y).to_data(COSTS), FIRST.predict(X)
    assert figures["cost"] == pytest.approx(cost_per_row(y, predicted))
    assert figures["recall"] == pytest.approx(recall_score(y, predicted, pos_label="high"))
    assert figures["precision"] == pytest.approx(precision_score(y, predicted, pos_label="high"))
    assert figures["flagged"] == pytest.approx((predicted == "high").mean())


@pytest.mark.parametrize(("costs", "score"), [(None, balanced_accuracy_score), (COSTS, cost_per_row)])
def test_a_difference_and_its_paired_interval(costs, score):
    X, y = mixed_table(rows=60_000, noise=0.3)
    before, after = FIRST.predict(X), SECOND.predict(X)
    whole = difference(FIRST, SECOND, X, y, costs)
    assert (whole.first, whole.second) == pytest.approx((score(y, before), score(y, after)))
    assert whole.changed_rows == np.flatnonzero(before != after).tolist()
    assert (
        sum(c.rows for c in whole.changes) == sum(f.rows for f in whole.flows if f.changed) == len(whole.changed_rows)
    )
    flows = pd.crosstab(FIRST.deciding_rules(X), SECOND.deciding_rules(X))
    assert all(flows.loc[flow.source, flow.target] == flow.rows for flow in whole.flows)
    samples = [difference(FIRST, SECOND, X[start::300], y[start::300], costs) for start in range(300)]
    assert 0.91 < np.mean([sample.low <= whole.change <= sample.high for sample in samples]) < 0.99


def test_rates_by_group_match_pandas():
    X, y = mixed_table(noise=0.3)
    flagged = pd.Series(FIRST.predict(X) == "high")
    found = group_rates(FIRST, X, y, X["region"], "high")
    assert found["flagged"].to_dict() == pytest.approx(flagged.groupby(X["region"]).mean().to_dict())
    assert found["recall"].to_dict() == pytest.approx(flagged[y == "high"].groupby(X["region"]).mean().to_dict())
    assert found["false_alarms"].to_dict() == pytest.approx(flagged[y == "low"].groupby(X["region"]).mean().to_dict())
    by_age = group_rates(FIRST, X, y, X["age"], "high")
    assert (len(by_age), by_age["rows"].sum(), by_age.loc["(missing)", "rows"]) == (5, len(X), X["age"].isna().sum())


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini", "chi_squared"])
def test_suggestions_score_the_split_that_they_state(criterion):
    X, y = mixed_table(noise=0.2)
    own = FIRST.deciding_rules(X) == 2
    found = suggest(FIRST, 2, X, y, criterion)
    assert [s.score for s in found] == sorted((s.score for s in found), reverse=True) and len(found) == X.shape[1]
    for suggestion in found:
        kept = RuleSet("list", (Rule((suggestion.condition,), 1), Rule((), 0))).predict(X[own])
        counts = pd.crosstab(kept, y[own]).to_numpy()
        sizes, within = counts.sum(axis=1), counts / counts.sum(axis=1, keepdims=True)
        before, after = entropy(counts.sum(axis=0), base=2), np.average(entropy(counts, base=2, axis=1), weights=sizes)
        expected = {
            "gain": before - after,
            "gain_ratio": (before - after) / entropy(sizes, base=2),
            "gini": np.average((within**2).sum(axis=1), weights=sizes)
            - ((counts.sum(axis=0) / sizes.sum()) ** 2).sum(),
            "chi_squared": chi2_contingency(counts, correction=False).statistic,
        }
        assert (suggestion.score, suggestion.entropy_before, suggestion.entropy_after) == pytest.approx(
            (expected[criterion], before, after)
        )
        assert (suggestion.rows_kept, suggestion.precision) == (sizes[1], pytest.approx(within[1, 1]))
        assert within[1, 1] >= within[0, 1]


def test_the_best_threshold_is_scikit_learns():
    X, y = mixed_table(noise=0.2)
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, min_samples_leaf=2).fit(X[["age"]], y).tree_
    after = np.average(stump.impurity[1:], weights=stump.n_node_samples[1:])
    assert suggest(RuleSet.from_text("ELSE low"), 1, X[["age"]], y)[0].entropy_after == pytest.approx(after)


def test_the_conditions_read_are_the_rules_cost_and_the_flip_is_the_smallest():
    random, flips = np.random.default_rng(0), 0
    X = mixed_table(rows=200, gaps=0.1)[0].round({"noise": 0}).assign(age=lambda frame: frame["age"] // 10 * 10)
    for attempt in range(60):
        rules, row = (random_list, random_tree)[attempt % 2](random), X.iloc[attempt]
        found = explain(rules, row, X)
        assert (found.rule, found.label) == (rules.deciding_rules(X)[attempt], rules.predict(X)[attempt])
        read = sum(len(reading.checks) for reading in found.readings)
        assert read == (rules.costs[found.rule - 1] if found.rule else len(rules.conditions))
        options = [
            [row[column], *(v for v in X[column].dropna().unique() if v != row[column])] for column in rules.columns
        ]
        others = pd.DataFrame(product(*options), columns=rules.columns)
        sizes = np.array(list(product(*([0] + [1] * (len(values) - 1) for values in options)))).sum(axis=1)
        flipping = sizes[rules.predict(others) != found.label]
        if len(flipping):
            flips += 1
            assert found.flip.fewest and len(found.flip.changes) <= flipping.min()
        if found.flip:
            assert rules.predict(pd.DataFrame([dict(row) | found.flip.changes]))[0] == found.flip.label != found.label
    assert flips > 30


def test_of_two_single_changes_the_nearer_is_taken():
    X = pd.DataFrame({"a": range(100), "b": range(100)})
    rules = RuleSet.from_text("IF a > 50.5 THEN yes ELSE IF b > 60 THEN yes ELSE no")
    assert explain(rules, {"a": 10, "b": 58}, X).flip.changes == {"b": 61}
    assert explain(rules, {"a": 50, "b": 10}, X).flip.changes == {"a": 51}
