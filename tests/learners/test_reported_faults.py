"""Faults that have been reported against other rule tools, each tried on every method.

Every method must run, print rules that are its predictions, and find the pattern. `MISSES` lists those that cannot
find it, for a reason that lies in the published method, as strict expected failures. It excuses nothing else.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import rulefront
from rulefront import RuleSet, compare, evaluate, learner
from rulefront.learners.registry import learner_class
from tests.tables import mixed_table

ONE_COLUMN = {"one_r": "1R uses one column, and the pattern needs more"}
SPARE = {"abpt_characteristic": "characteristic trees add spare conditions, also on columns that say nothing"}
# By test and case, the methods that miss the pattern, and why.
MISSES = {
    "test_awkward_names[punctuation]": ONE_COLUMN | SPARE,
    "test_awkward_names[syntax]": {
        **ONE_COLUMN,
        "rerx": "pruning the network drops a column that the pattern needs",
        "covering": "greedy growing takes a condition that fits by chance, and never drops it",
    },
    "test_awkward_names[numbered]": ONE_COLUMN | SPARE,
    "test_rows_exactly_on_a_threshold": ONE_COLUMN,
    "test_a_class_with_one_row": {
        "c45": "a branch needs two rows, so the heavy lone row takes its neighbours along",
        "j48graft": "it grafts onto the tree of C4.5, where a branch needs two rows",
        "ripper": "a rule needs two rows, so the heavy lone row reaches Else and takes it from a whole class",
    },
}


class PatternMissed(AssertionError):
    pass


def must_find(pattern):
    if not pattern:
        raise PatternMissed


@pytest.fixture(autouse=True)
def expect_known_misses(request, method):
    case = request.node.name.replace(f"-{method}]", "]").removesuffix(f"[{method}]")
    if reason := MISSES.get(case, {}).get(method):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=PatternMissed, strict=True))


every_method = pytest.mark.parametrize("method", rulefront.METHODS)


def numbers(*names, rows=200):
    return pd.DataFrame(np.random.default_rng(0).integers(0, 10, (rows, len(names))).astype(float), columns=names)


def fitted(method, X, y, **params):
    """The model, once its printed rules have been seen to give its predictions, whatever the order of the columns."""
    model = learner(method, **params).fit(X, y)
    printed = RuleSet.from_text(model.ruleset_.to_text())
    assert printed.predict(X[X.columns[::-1]]).tolist() == model.predict(X).tolist()
    return model


def score(model, X, y):
    return balanced_accuracy_score(y, model.predict(X))


@every_method
@pytest.mark.parametrize(
    ("names", "telling"),
    [
        (["a.b", "a_b", "a b", "a-b"], ["a_b", "a-b"]),
        (["x[0] <= `1`", "IF", 'say "hi"', "it's (a=b)", "AND"], ["x[0] <= `1`", "IF", 'say "hi"', "it's (a=b)"]),
        (["f1", "f10", "f0", "f2"], ["f0", "f1"]),
    ],
    ids=["punctuation", "syntax", "numbered"],
)
def test_awkward_names(method, names, telling):
    X = numbers(*names)
    y = (X[telling] >= {2: 3, 4: 2}[len(telling)]).all(axis=1)
    model = fitted(method, X, y)
    must_find(set(model.ruleset_.columns) == set(telling) and score(model, X, y) == 1)


@every_method
@pytest.mark.parametrize("labels", [(2, 7), (False, True), ("2", "7"), ('say "no"', "<=50K")], ids=repr)
def test_labels_come_back_as_given(method, labels):
    X = numbers("x", rows=80)
    y = [labels[value > 4] for value in X["x"]]
    model = learner(method).fit(X, y)
    for predicted in (model.predict(X), RuleSet.from_text(model.ruleset_.to_text()).predict(X)):
        assert {(type(label), label) for label in predicted.tolist()} == {(type(label), label) for label in labels}
        assert predicted.tolist() == y


@every_method
@pytest.mark.parametrize("column", ["age", "colour"])
def test_a_class_told_only_by_a_gap(method, column):
    X, _ = mixed_table(rows=150, gaps=0.3)
    y = X[column].isna()
    must_find(score(fitted(method, X, y), X, y) == 1)


@every_method
def test_columns_that_are_all_gaps_or_constant(method):
    X = numbers("x", rows=80).assign(empty=np.nan, no_words=None, constant=1.0, word="same")
    y = X["x"] > 4
    model = fitted(method, X, y)
    assert (model.ruleset_.columns, score(model, X, y)) == (("x",), 1)
    useless = X.drop(columns="x")
    assert len(set(fitted(method, useless, y).predict(useless))) == 1


@every_method
@pytest.mark.parametrize(
    "values",
    [np.repeat([0.0000011, 0.0000012], 50), np.arange(100) * 1e-11, 1.7e9 + np.arange(100)],
    ids=["two", "tiny", "huge"],
)
def test_numbers_too_fine_for_float32(method, values):
    X, y = pd.DataFrame({"x": values}), np.arange(100) >= 50
    must_find(score(fitted(method, X, y), X, y) == 1)


@every_method
def test_rows_exactly_on_a_threshold(method):
    X = numbers("x", "z") / 10
    y = (X["x"] > 0.3) & (X["z"] <= 0.7)
    model = fitted(method, X, y)
    printed = RuleSet.from_text(model.ruleset_.to_text())
    assert printed.conditions
    probes = pd.concat(
        X[:20].assign(**{condition.column: value})
        for condition in set(printed.conditions)
        for value in np.nextafter(condition.value, [-np.inf, condition.value, np.inf])
    )
    assert printed.predict(probes).tolist() == model.predict(probes).tolist()
    must_find(score(model, X, y) == 1)


@every_method
def test_two_positives_in_200_rows(method):
    X = numbers("noise").assign(x=np.arange(200))
    y = X["x"] >= 198
    must_find(score(fitted(method, X, y), X, y) == 1)


@every_method
def test_a_class_with_one_row(method):
    X = numbers("x", "noise")
    y = np.where(X["x"] > 4, "high", "low").astype(object)
    X.loc[0, "x"], y[0] = 20, "lonely"
    model = fitted(method, X, y)
    assert model.classes_.tolist() == ["high", "lonely", "low"]
    must_find((model.predict(X) == y)[1:].all())


@every_method
@pytest.mark.parametrize("told_by", ["code", "x"])
def test_a_category_with_thousands_of_values(method, told_by):
    codes = np.arange(4000) % 2000
    X = numbers("x", rows=4000).assign(code=[f"c{code}" for code in codes])
    y = codes % 3 == 0 if told_by == "code" else X["x"] > 4
    must_find(score(fitted(method, X, y), X, y) > 0.99)


# What a parameter with each label promises of the final set.
CAPS = {
    "Most rules": lambda rules: rules.size,
    "Most conditions": lambda rules: rules.length,
    "Most conditions per rule": lambda rules: max(rule.length for rule in rules.rules),
}


@pytest.mark.parametrize(
    ("method", "name"),
    [
        (method, name)
        for method in rulefront.METHODS
        for name, declared in learner_class(method).parameters().items()
        if declared.label in CAPS
    ],
)
def test_a_stated_cap_holds_in_the_final_set(method, name):
    declared = learner_class(method).parameters()[name]
    for classes, cap, simplify in ((2, declared.domain.low, True), (4, declared.domain.low, False), (4, 3, True)):
        model = fitted(method, *mixed_table(rows=150, classes=classes, noise=0.2), simplify=simplify, **{name: cap})
        assert CAPS[declared.label](model.ruleset_) <= cap


@every_method
def test_a_comparison_on_a_table_with_many_of_these(method):
    """Splitting leaves parts without a class, or without a category's values."""
    frame = numbers("f1", "a.b", "a_b", "IF [x] <= 1").assign(empty=np.nan, word="same")
    frame["f0"] = np.where(frame["a_b"] > 4, np.nan, 0.0000011)
    frame["code"] = pd.Categorical([f"c{row % 90}" for row in range(200)])
    frame["label"] = [5, 9, 9, *np.where(frame["f0"].isna(), 2, 7)[3:]]
    frame["a_b"] = frame["f1"]
    with pytest.warns(UserWarning, match="too few rows"):
        result = compare(frame, methods=[method], trials=3, class_weight=None)
    assert result.failures == {}
    assert result.solutions
    table, parts = result.context.table, result.context.problem.row_numbers
    for solution in result.solutions:
        again = evaluate(RuleSet.from_text(solution.text), table.X.iloc[parts["train"]], table.y.iloc[parts["train"]])
        assert again.confusion == solution.train.confusion
    must_find(max(solution.test.accuracy for solution in result.solutions) > 0.95)
