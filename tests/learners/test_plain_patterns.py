"""Patterns that a person sees at once, judged on rows that the method has not seen."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score

import rulefront
from rulefront import RuleSet, learner
from rulefront.ensembles.adopting import adopt
from rulefront.learners.rerx import notes
from rulefront.learners.sharp_cuts import sharp_steps
from rulefront.rules.conditions import Missing
from tests.learners.countries import training_of
from tests.tables import mixed_table

ROWS = 1200
every_method = pytest.mark.parametrize("method", rulefront.METHODS)
c45_family = pytest.mark.parametrize("method", ["c45", "j48graft", "rerx"])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def held_out(method, columns, y, **params):
    """The balanced accuracy of the printed rules on the second half of the rows, and those rules."""
    X, half = pd.DataFrame(columns), len(y) // 2
    rules = RuleSet.from_text(learner(method, **params).fit(X[:half], y[:half]).ruleset_.to_text())
    return balanced_accuracy_score(y[half:], rules.predict(X[half:])), rules


def tickets(numbers):
    return [f"T{number}" for number in numbers]


def flipped(y, share, random):
    return y ^ (random.random(len(y)) < share)


@every_method
@pytest.mark.parametrize("values", [80, 700])
def test_rare_values_that_say_nothing_are_never_named(method, values, random):
    sex = random.choice(["f", "m"], ROWS)
    columns = {"ticket": tickets(random.integers(0, values, ROWS)), "sex": sex}
    assert held_out(method, columns, flipped(sex == "f", 0.25, random))[1].columns == ("sex",)


@every_method
def test_a_large_category_that_matters_is_used(method, random):
    shop = random.integers(0, 60, ROWS)
    y = flipped((random.random(60) < 0.5)[shop], 0.05, random)
    assert held_out(method, {"shop": tickets(shop), "z": random.normal(size=ROWS)}, y)[0] > 0.88


@every_method
def test_a_few_values_that_matter_are_found_among_many_and_unseen_values_go_with_the_many(method, random):
    shop = np.where(random.random(ROWS) < 0.2, random.integers(0, 3, ROWS), random.integers(3, 900, ROWS))
    assert held_out(method, {"shop": tickets(shop)}, shop < 3)[0] == 1


@every_method
def test_a_table_of_nothing_but_rare_values_gives_one_answer(method, random):
    columns = {"ticket": tickets(random.integers(0, 200, 400))}
    assert held_out(method, columns, random.random(400) < 0.5)[0] == 0.5


@every_method
def test_a_gap_and_a_threshold_in_one_column(method, random):
    gap, income = random.random(ROWS) < 0.2, random.normal(50, 10, ROWS)
    columns = {"income": np.where(gap, np.nan, income), "z": random.normal(size=ROWS)}
    assert held_out(method, columns, gap | (income > 60))[0] > 0.98


@every_method
@pytest.mark.parametrize("tick", [1.0, "x"])
def test_a_column_that_is_ticked_or_empty(method, tick, random):
    ticked = random.random(200) < 0.4
    assert held_out(method, {"insured": pd.Series([tick] * 200).where(ticked)}, ticked)[0] == 1


@c45_family
def test_gaps_can_be_spread_as_in_weka_or_tested_for(method, random):
    gap = random.random(200) < 0.3
    columns, published = {"x": np.where(gap, np.nan, random.random(200))}, {"class_weight": None, "simplify": False}
    for params in ({"gaps": "spread"}, published):
        assert not any(isinstance(c, Missing) for c in held_out(method, columns, gap, **params)[1].conditions)
    assert held_out(method, columns, gap, gaps="test", **published)[0] == 1


@pytest.mark.parametrize("method", ["c45", "ripper", "abpt_characteristic", "covering"])
def test_gaps_that_fall_at_random_are_not_tested_for(method):
    rules = learner(method).fit(*mixed_table(gaps=0.05, noise=0.3)).ruleset_
    assert rules.conditions
    assert not any(isinstance(condition, Missing) for condition in rules.conditions)


@every_method
def test_a_sharp_threshold_between_deciles(method, random):
    x = random.uniform(0, 100, ROWS).round()
    assert held_out(method, {"x": x, "z": random.normal(size=ROWS)}, x > 95)[0] > 0.99


@every_method
@pytest.mark.parametrize("code", [-9, 99])
def test_a_code_below_or_amid_the_range(method, code, random):
    coded = random.random(ROWS) < 0.05
    assert held_out(method, {"months": np.where(coded, code, random.uniform(0, 300, ROWS))}, coded)[0] > 0.98


@every_method
def test_small_values_among_large_ones(method, random):
    p = 10 ** random.uniform(-14, 0, ROWS)
    assert held_out(method, {"p": p}, p < 1e-9)[0] > 0.98


def test_sharp_steps_are_found_through_noise_and_none_in_noise_alone(random):
    places = np.arange(2000)
    assert sharp_steps(places, places, random.integers(0, 2, 2000)) == []
    (step,) = sharp_steps(places, places, flipped(places > 1870, 0.1, random).astype(int))
    assert abs(step - 1870) < 5


def test_rerx_says_when_it_does_without_its_network(random):
    X = pd.DataFrame({"x": random.random(ROWS), "z": random.normal(size=ROWS)})
    model = learner("rerx").fit(X, X["x"] > 0.9)
    assert (model.notes_, len(model.ruleset_)) == ((notes.NETWORK_MISLED,), 2)


@every_method
@pytest.mark.parametrize("classes", [2, 3])
def test_renaming_the_classes_changes_no_answer(method, classes):
    X, y = mixed_table(rows=200, classes=classes, noise=0.4)
    # Classes of one size, as ties are likeliest there.
    y = pd.Series(np.asarray(y))
    kept = y.groupby(y).head(y.value_counts().min()).index
    X, y = X.iloc[kept], y[kept]
    renamed = dict(zip(sorted(set(y)), "zyx", strict=False))
    first, second = learner(method).fit(X, y), learner(method).fit(X, y.map(renamed))
    assert [renamed[label] for label in first.predict(X)] == second.predict(X).tolist()
    assert first.predict_proba(X) == pytest.approx(second.predict_proba(X)[:, ::-1])


@pytest.mark.parametrize("weight", [1 / 20, 1 / 6, 6, 20])
def test_rulecosi_costs_far_less_than_one_answer_under_uneven_weights(weight, random):
    X = pd.DataFrame(random.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    y = (X["a"] + X["b"] + random.normal(0, 0.3, ROWS) > 0).to_numpy()
    costs = np.where(y, weight, 1)
    wrong = learner("rulecosi", class_weight={True: weight}).fit(X, y).predict(X) != y
    assert costs[wrong].sum() < 0.75 * min(costs[y].sum(), costs[~y].sum())


def test_a_graded_tree_of_narrow_leaves_speaks_for_its_class(random):
    kind = random.choice(list("abcdefghij"), ROWS)
    score, rules = held_out("abpt", {"kind": kind}, kind < "i", evaluation="probabilistic", class_weight=None)
    assert score == 1
    assert all(met >= 0.5 >= unmet for rule in rules.rules for met, unmet in rule.grades)


def test_defrag_keeps_a_rule_for_each_of_many_small_classes(random):
    y = np.tile(np.arange(16), 24)
    columns = {f"bit {place}": y >> place & 1 for place in range(4)} | {"z": random.normal(size=len(y))}
    assert held_out("defrag", columns, y)[0] == 1


@every_method
def test_a_trial_learns_as_a_single_fit_does_where_the_commonest_class_is_not_the_first(method):
    X, y = mixed_table(rows=150, classes=3, noise=0.4)
    sizes = pd.Series(np.asarray(y)).value_counts()
    y = pd.Series(np.asarray(y)).map(dict(zip(sizes.index, "bca", strict=True)))
    training, given = training_of(X, y, "balanced"), {}
    if "ensemble" in learner(method).get_params():
        numbers = X.select_dtypes("number").fillna(0)
        X, given = numbers, {"ensemble": RandomForestClassifier(5, max_depth=3, random_state=0).fit(numbers, y)}
        training = training_of(X, y, "balanced")
        training.attach(adopt(given["ensemble"], training.features, training.classes).forest)
    trial, single = learner(method).fit_prepared(training).ruleset, learner(method, **given).fit(X, y)
    assert trial == single.ruleset_
    assert trial.predict_proba(X) == pytest.approx(single.predict_proba(X))
