import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import rulefront
from benchmarks.reference import SHARED, table_facts
from rulefront import Costs, InputError, RuleSet, compare, evaluate, learner, read_table
from rulefront.learners.cart import CartClassifier
from rulefront.learners.registry import DEFAULT_METHODS
from rulefront.search.dataset import Dataset
from rulefront.search.problem import Problem
from rulefront.validation.stratified import Stratified
from tests.tables import mixed_table

THREE = ["cart", "rulecosi", "fbt"]


def table(**options):
    X, y = mixed_table(**{"noise": 0.3} | options)
    return X.assign(label=y)


def problem_of(frame, result):
    dataset = Dataset.of(frame.drop(columns="label"), frame["label"])
    return Problem(dataset, result.settings)


def choices(result):
    return [(s.id, s.params, s.train, s.validation) for s in result.solutions], [s.id for s in result.picks()]


def test_figures_are_those_of_the_text_on_each_part():
    frame = table(classes=3)
    result = compare(frame, methods=THREE, trials=6, careful=False)
    for part, rows in problem_of(frame, result).row_numbers.items():
        for solution in result.solutions:
            shown, stored = (
                evaluate(RuleSet.from_text(solution.text), frame.iloc[rows], frame["label"].iloc[rows]),
                getattr(solution, part),
            )
            assert (shown.confusion, shown.rows_decided, shown.micro_crep) == (
                stored.confusion,
                stored.rows_decided,
                stored.micro_crep,
            )
            assert 0 < stored.fidelity <= 1


@pytest.mark.parametrize("careful", [False, True])
def test_test_rows_influence_nothing_and_the_seed_everything(careful):
    frame, options = table(), {"methods": rulefront.METHODS, "trials": 3 if careful else 12, "careful": careful}
    first = compare(frame, **options)
    assert not first.failures
    other, test = (
        table(seed=9).assign(colour="only in the test rows", label=frame["label"]),
        problem_of(frame, first).split.test,
    )
    frame.iloc[test] = other.iloc[test]
    second = compare(frame, **options)
    assert choices(second) == choices(first)
    assert [s.test for s in second.solutions] != [s.test for s in first.solutions]
    assert choices(compare(frame, methods=["cart"], seed=1)) != choices(compare(frame, methods=["cart"], seed=2))


def test_trials_that_give_the_same_rules_are_merged():
    solutions = compare(table(), methods=["cart"], trials=40).solutions
    assert len({s.text for s in solutions}) == len(solutions) < sum(s.trials for s in solutions) <= 40


def test_a_careful_search_cross_validates_and_refits_on_all_development_rows():
    frame = table()
    result = compare(frame, methods=["cart"], trials=4, careful=True)
    problem, solution = problem_of(frame, result), result.pick("cart")
    X, y = (part.iloc[problem.row_numbers["train"]] for part in (frame.drop(columns="label"), frame["label"]))
    assert len(X) == 240
    assert learner("cart", **solution.params).fit(X, y).ruleset_ == solution.ruleset
    predicted = np.empty(len(y), dtype=object)
    for fold in Stratified(problem.training.y).folds(np.arange(len(y)), 5, seed=0):
        kept, held_out = fold.kept, fold.held_out
        predicted[held_out] = (
            learner("cart", **solution.params).fit(X.iloc[kept], y.iloc[kept]).predict(X.iloc[held_out])
        )
    assert solution.validation.balanced_accuracy == pytest.approx(balanced_accuracy_score(y, predicted))


def test_the_paper_preset_neither_groups_values_nor_simplifies():
    result = compare(table(gaps=0), methods=THREE, trials=8, preset="paper")
    assert max(s.train.largest_value_set for s in result.solutions) == 1
    assert {s.rules_before_simplifying - s.train.rules for s in result.solutions} == {0}
    assert sum(s.trials for s in result.by_method["rulecosi"]) == 4


def test_fixed_parameters_and_the_other_ensemble_and_axis():
    result = compare(
        table(),
        methods=THREE,
        trials=4,
        ensemble="random_forest",
        complexity="micro_crep",
        params={"cart": {"max_depth": 1}},
    )
    assert (result.ensemble.kind, result.failures) == ("random_forest", {})
    assert {s.train.rules for s in result.by_method["cart"]} == {2}
    creps = [s.train.micro_crep for s in result.front("fbt")]
    assert creps == sorted(set(creps))


def test_one_failing_method_leaves_the_others(monkeypatch):
    monkeypatch.setattr(CartClassifier, "learn", lambda *_: 1 / 0)
    result = compare(table(), methods=["cart", "one_r"], trials=3)
    assert result.failures == {"cart": "ZeroDivisionError: division by zero"}
    assert [s.method for s in result.picks()] == ["one_r"]
    assert "cart failed" in repr(result) and "cart failed" in result._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["crat"]}, 'Did you mean "cart"'),
        ({"trials": 0}, "trials must be"),
        ({"target": "lable"}, '"label"'),
        ({"params": {"cart": {"depth": 2}}}, "max_depth"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        compare(table(), **options)


@pytest.mark.parametrize("name", table_facts() if SHARED.is_dir() else ["absent"])
def test_every_reference_table_runs_and_each_pick_reads_back(shared, name):
    read = read_table(shared / "data" / f"{name}.csv")
    result = compare(read, trials=3)
    assert not result.failures and len(result.picks()) == len(DEFAULT_METHODS)
    for solution in result.picks():
        assert (RuleSet.from_text(solution.text).predict(read.X) == solution.ruleset.predict(read.X)).all()
        assert solution.train.balanced_accuracy > 1 / len(solution.train.classes)


def test_a_large_table_is_learned_from_a_sample_and_measured_whole():
    X, y = mixed_table(rows=3000)
    y[:25] = "rare"
    result = compare(X.assign(label=y), methods=["cart", "rulecosi"], trials=3, sample_rows=300, careful=False)
    problem = result.context.problem
    assert len(problem.learning) < 320 and problem.learning.class_sizes[2] == problem.training.class_sizes[2] == 15
    for solution in result.solutions:
        for part, rows in problem.row_numbers.items():
            measured, again = getattr(solution, part), evaluate(solution.ruleset, X.iloc[rows], y.iloc[rows])
            assert (measured.rows_decided, measured.micro_crep) == (again.rows_decided, again.micro_crep)
        assert f"sample of {len(problem.learning)} of the {len(problem.training):,} training rows" in solution.notes[-1]


def test_classes_weigh_in_a_sample_what_they_do_in_the_whole():
    X, y = mixed_table(rows=3000)
    y[:25] = "rare"
    for options in ({"class_weight": None}, {"costs": Costs("rare", 7, 1)}, {"careful": True}):
        problem = compare(X.assign(label=y), methods=["cart"], trials=1, sample_rows=300, **options).context.problem
        sample, whole = (rows.strata.class_totals / len(rows) for rows in (problem.learning, problem.training))
        assert len(problem.learning) < 330 and sample == pytest.approx(whole)


def test_a_wide_table_is_tuned_on_fewer_rows_and_fitted_on_all(monkeypatch):
    monkeypatch.setattr("rulefront.search.ensemble._FEWEST_TUNING_ROWS", 100)
    monkeypatch.setattr("rulefront.search.ensemble._MOST_TUNING_WORK", 100)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 210))).add_prefix("x")
    result = compare(frame.assign(label=frame["x7"] > 0), methods=["rulecosi"], trials=2)
    assert result.ensemble.params["max_bin"] == 32 and result.pick("rulecosi").ruleset.columns == ("x7",)
    assert not any("sample" in note for note in result.pick("rulecosi").notes)
