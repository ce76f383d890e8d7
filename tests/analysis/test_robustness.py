import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

import rulefront
from rulefront import Costs, InputError, RuleSet, abstention_curve, compare, coverage_paths, make_characteristic
from rulefront.analysis import robustness as module
from rulefront.analysis.decision_regions import regions, scale_of
from rulefront.metrics.rows import labelled_rows
from rulefront.views.region_plot import region_figure
from tests.learners.countries import COUNTRIES, TEST, TRAIN, wrong
from tests.tables import mixed_table

POLICY = """IF colour IN {"red", "<5"} THEN "high"
IF age > 50 AND owner = true THEN "high"
IF colour = "blue" AND age <= 50 THEN "low"
ELSE "low"
"""


@pytest.fixture(scope="module")
def table():
    X, y = mixed_table(rows=400)
    return X.assign(label=y)


@pytest.fixture(scope="module")
def comparison(table):
    return compare(table, methods=["cart", "rulecosi"], trials=5).with_rules(POLICY)


def test_scores_are_scikit_learns_on_a_frame_blanked_by_hand(table, comparison):
    test = table.iloc[comparison.context.problem.split.test]
    X, y = test.drop(columns="label").astype({"owner": object}), test["label"]
    for solution, found in zip(comparison.picks(), rulefront.robustness(comparison, shares=[0.3, 0]), strict=True):
        rules = solution.ruleset
        assert found.original == found.mixed.mean[0] == found.incomplete.mean[0] == solution.test.balanced_accuracy
        masks = [np.random.default_rng(seed).random(X.shape[::-1]).T < 0.3 for seed in range(module.MASKS)]
        scores = [balanced_accuracy_score(y, rules.predict(X.mask(mask))) for mask in masks]
        curve = found.mixed
        assert (curve.low[1], curve.mean[1], curve.high[1]) == pytest.approx(
            (min(scores), np.mean(scores), max(scores))
        )
        without = {c: balanced_accuracy_score(y, rules.predict(X.assign(**{c: np.nan}))) for c in rules.columns}
        assert found.without == pytest.approx(without)
        assert list(found.without.values()) == sorted(found.without.values())


def test_a_set_scores_the_same_whatever_is_pinned_beside_it(comparison):
    (alone,) = rulefront.robustness(comparison, comparison.own)
    assert alone == rulefront.robustness(comparison, [*comparison.picks(), *comparison.own])[-1]
    assert alone.incomplete is None


def test_learning_with_gaps_finds_the_spare_column():
    random = np.random.default_rng(0)
    signal = random.integers(2, size=600)
    frame = pd.DataFrame({"first": signal, "copy": signal, "label": signal})
    found = compare(
        frame,
        methods=["cart"],
        trials=2,
        params={"cart": {"max_depth": 4, "max_leaves": 8, "min_leaf_share": 0.01, "min_split_share": 0.02}},
    )
    (result,) = rulefront.robustness(found, shares=[0.5])
    assert result.original == 1 and result.incomplete.mean[0] > result.mixed.mean[0] + 0.07


def test_costs_are_the_score_and_the_dearest_loss_comes_first(table):
    found = compare(table, methods=["cart"], trials=5, costs=Costs("high", 5, 1))
    (result,) = rulefront.robustness(found, incomplete=False)
    assert result.original == found.settings.axes.shown(found.pick("cart").test) < result.mixed.mean[-1]
    assert list(result.without.values()) == sorted(result.without.values(), reverse=True)


def test_a_large_part_is_sampled_in_proportion(comparison, monkeypatch):
    monkeypatch.setattr(module, "_MOST_ROWS", 40)
    trial, whole = module.BlankingTrial(comparison.context, "test"), comparison.context.problem.parts["test"]
    assert abs(len(trial.rows) - 40) <= 1 and trial.rows.y.mean() == pytest.approx(whole.y.mean(), abs=0.03)


@pytest.mark.parametrize("options", [{"part": "train"}, {"shares": [30]}, {"shares": []}])
def test_bad_options_are_refused(comparison, options):
    with pytest.raises(InputError, match=r"held-out part|from 0 to 1"):
        rulefront.robustness(comparison, **options)


def test_coverage_paths_count_what_sqlite_counts(table):
    database = sqlite3.connect(":memory:")
    table.astype({"region": str}).to_sql("t", database)

    def counted(where):
        return database.execute(f"SELECT total(label = 'low'), total(label = 'high') FROM t WHERE {where}").fetchone()

    paths = coverage_paths(RuleSet.from_text(POLICY), table, table["label"], "high")
    warm, both = "colour IN ('red', '<5')", "age > 50 AND owner"
    expected = {1: ["1", warm], 2: ["1", "age > 50", both], "union": ["0", warm, f"{warm} OR ({both})"]}
    for name, steps in (paths.rules | {"union": paths.union}).items():
        assert [(step.negatives, step.positives) for step in steps] == list(map(counted, expected.pop(name)))
    assert not expected and (paths.decided.negatives, paths.decided.positives) == counted(f"{warm} OR ({both})")


def test_a_rule_that_is_one_or_grows_from_the_bottom_left():
    rules = RuleSet.from_text("IF (age >= 36.7 OR CO2 >= 4.2) THEN E\nELSE SA")
    steps = coverage_paths(rules, COUNTRIES, COUNTRIES["class"], "E").rules[1]
    assert [(step.negatives, step.positives) for step in steps] == [(0, 0), (0, 5), (0, 6)]


def test_a_tree_made_characteristic_gets_the_test_countries_right():
    tree = RuleSet.from_text("IF size <= 184 THEN E\nIF size > 184 THEN SA")
    made = make_characteristic(tree, TRAIN.drop(columns="class"), TRAIN["class"])
    assert (wrong(tree), wrong(made)) == (["Germany", "Uruguay"], [])
    assert [(p.floor, p.answered) for p in abstention_curve(made, TEST, TEST["class"])] == [(2 / 3, 1)]


@pytest.mark.parametrize("margin", [0, 0.3])
def test_each_point_of_the_abstention_curve_is_the_set_with_that_floor(margin):
    zoo = rulefront.read_table("zoo")
    tree = rulefront.learner("cart", class_weight=None, simplify=False).fit(zoo.X, zoo.y).ruleset_
    gappy = zoo.X.astype(object).mask(np.random.default_rng(0).random(zoo.X.shape) < 0.3)
    curve = abstention_curve(make_characteristic(tree, zoo.X, zoo.y, margin=margin), gappy, zoo.y)
    assert len(curve) > 4
    for point in curve:
        given = make_characteristic(tree, zoo.X, zoo.y, floor=point.floor, margin=margin).predict(gappy)
        answered = pd.notna(given)
        assert (point.answered, point.accuracy) == (answered.mean(), accuracy_score(zoo.y[answered], given[answered]))


def cell_of(scale):
    return np.minimum(scale.edges.searchsorted(scale.places) - 1, len(scale.probes) - 1).clip(0)


def test_a_row_lies_in_a_region_of_the_class_that_it_is_given(table):
    rules = RuleSet.from_text("IF age > 50.5 AND colour != red THEN high\nELSE IF age IS MISSING THEN high\nELSE low")
    rows = labelled_rows([rules], table, table["label"])
    across, up = (scale_of(column, rows.features, [rules]) for column in ("age", "colour"))
    found = regions(rules, rows, across, up)
    assert (found.share == 1).all()
    assert list(found.label[cell_of(up), cell_of(across)]) == list(rows.decide(rules)[1])


def test_a_region_is_pale_where_another_column_has_a_say(table):
    rules = RuleSet.from_text("IF age > 50 AND owner = false THEN high\nELSE low")
    rows = labelled_rows([rules], table[:80], table["label"][:80], all_columns=True)
    across, up = (scale_of(column, rows.features, [rules]) for column in ("age", "noise"))
    owners = table["owner"][:80].mean()
    assert regions(rules, rows, across, up).share[1] == pytest.approx([1, 1, max(owners, 1 - owners)])


def test_columns_that_are_constant_empty_or_of_many_values_can_be_drawn(table):
    frame = table.assign(
        constant=0.0, empty=np.nan, code=[f"<b>{n % 50}" for n in range(400)], tiny=1e-9 * table["age"]
    )
    rules = RuleSet.from_text('IF code = "<b>7" THEN high\nELSE low')
    rows = labelled_rows([rules], frame, frame["label"], all_columns=True)
    up = scale_of("code", rows.features, [rules])
    assert len(up.names) == 12 and "<b>7" in up.names
    for column in ("constant", "empty", "tiny"):
        across = scale_of(column, rows.features, [rules])
        figure = region_figure(rules, rows, across, up)
        assert "&lt;b&gt;7" in figure.layout.yaxis.ticktext and len(figure.layout.xaxis.ticktext) > 2
