import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from rulefront import Axes, InputError, RuleSet, evaluate
from tests.tables import priced_table

X, Y = priced_table()
TREE = RuleSet.from_text("IF age > 50 THEN 200,000 (170,000 to 230,000) IF age <= 50 THEN 140,000 (110,000 to 170,000)")
SUM = RuleSet.from_text("SUM IF age > 50 THEN ADD 60,000 ALWAYS ADD 140,000 RANGE -30,000 TO 30,000")


@pytest.mark.parametrize("rules", [TREE, SUM])
@pytest.mark.parametrize("weights", [None, np.random.default_rng(0).lognormal(size=len(Y))])
def test_the_scores_are_those_of_scikit_learn(rules, weights):
    teacher = Y + 5000
    found, given = evaluate(rules, X, Y, sample_weight=weights, ensemble_predictions=teacher), rules.predict(X)
    scores = (r2_score, root_mean_squared_error, mean_absolute_error)
    assert [found.r2, found.rmse, found.mae] == pytest.approx([f(Y, given, sample_weight=weights) for f in scores])
    assert found.within_range == pytest.approx(np.average(Y.between(*rules.predict_range(X).T), weights=weights))
    assert found.fidelity == pytest.approx(r2_score(teacher, given))


def test_each_rule_has_the_spread_of_its_own_rows():
    found = evaluate(TREE, X, Y)
    own = [Y[X["age"] > 50], Y[X["age"] <= 50], Y[X["age"].isna()]]
    assert found.rule_means == pytest.approx([each.mean() for each in own])
    assert [spread[2] for spread in found.spreads] == [each.quantile(0.5, "lower") for each in own]
    assert (found.rows_decided, found.rows_uncovered) == ([len(own[0]), len(own[1])], len(own[2]))


def test_the_figures_name_only_their_own_task():
    amounts, classes = (
        evaluate(TREE, X, Y).to_data(),
        evaluate(RuleSet.from_text("ELSE a"), X[:2], ["a", "b"]).to_data(),
    )
    assert ("r2" in amounts, "accuracy" in amounts, "r2" in classes, "accuracy" in classes) == (
        True,
        False,
        False,
        True,
    )


@pytest.mark.parametrize("score", ["r2", "rmse", "mae"])
def test_intervals_hold_the_truth(score):
    many, axes = priced_table(1, 40_000), Axes(score)
    truth = axes.shown(evaluate(SUM, *many))
    parts = (evaluate(SUM, many[0][at : at + 200], many[1][at : at + 200]) for at in range(0, 40_000, 200))
    assert 0.9 <= np.mean([low <= truth <= high for low, high in map(axes.interval, parts)]) <= 0.99


def test_a_target_of_text_is_refused():
    with pytest.raises(InputError, match="must hold numbers"):
        evaluate(TREE, X, ["cheap"] * len(X))
