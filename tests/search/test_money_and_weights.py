"""Costs from a column and row weights, against sums by hand and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, precision_score, roc_auc_score

import rulefront
from rulefront import Costs, InputError, Table, compare, difference, evaluate, learner
from rulefront.analysis.calibration import calibration_on
from rulefront.cli import main
from rulefront.runs.consistency import check_run
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from rulefront.views.headline import headline
from tests.tables import mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.TableWarning")
BY_AMOUNT = Costs("bad", "0.5*amount", 300)


def loans(seed, rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"score": random.normal(size=rows).round(2), "amount": random.lognormal(7, 1.3, rows).round()})
    bad = random.random(rows) < 1 / (1 + np.exp(1.8 + frame["score"]))
    return frame.assign(label=np.where(bad, "bad", "good"))


def lost(rules, frame):
    wrong = rules.predict(frame) != frame["label"]
    return np.where(frame["label"] == "bad", 0.5 * frame["amount"], 300) * wrong


def test_costs_by_amount_lose_less_than_costs_by_count():
    frame, new = loans(0, 3000), loans(1, 40_000)
    by_count = Costs("bad", 0.5 * frame["amount"].mean(), 300)
    ours, flat = (
        compare(frame, methods=["cart", "frontier"], trials=6, costs=costs) for costs in (BY_AMOUNT, by_count)
    )
    truth = lost(ours.recommended.ruleset, new).mean()
    assert truth < 0.8 * lost(flat.recommended.ruleset, new).mean()
    assert ours.estimate.low < truth < ours.estimate.high
    assert 'less than answering "good" for every row' in " ".join(headline(ours))
    # Money sets the decision, and must not inflate the probability.
    assert ours.recommended.ruleset.predict_proba(new)[:, 0].mean() == pytest.approx(
        (new["label"] == "bad").mean(), abs=0.02
    )


def test_a_stored_run_tells_money_and_counts_whole_rows():
    frame, store = loans(0, 600).assign(people=np.random.default_rng(0).uniform(1, 9, 600)), Store()
    table = Table.from_frame(frame, "label").with_roles(weight="people")
    run = work(store, create_comparison(store, table, Settings(methods=("cart",), trials=3, costs=BY_AMOUNT)))
    check_run(store, run.id)
    result, test = load_comparison(store, run.id), frame.iloc[store.split(run.id).test]
    figures = result.data_of(result.recommended)["test"]
    assert figures["cost"] == pytest.approx(np.average(lost(result.recommended.ruleset, test), weights=test["people"]))
    assert np.sum(figures["confusion"]) == len(test) == sum(figures["rows_decided"])
    assert all("people" not in solution.ruleset.columns for solution in result.solutions)
    assert result.estimate.low < result.estimate.score < result.estimate.high


def test_evaluate_and_difference_in_money():
    frame = loans(2, 500)
    X, y = frame.drop(columns="label"), frame["label"]
    first, second = (rulefront.RuleSet.from_text(f"IF score < {cut} THEN bad ELSE good") for cut in (0, -1))
    assert evaluate(first, X, y, costs=BY_AMOUNT).to_data(BY_AMOUNT)["total_cost"] == pytest.approx(
        lost(first, frame).sum()
    )
    found, gaps = difference(first, second, X, y, BY_AMOUNT), lost(second, frame) - lost(first, frame)
    assert found.change == pytest.approx(gaps.mean())
    assert found.high - found.change == pytest.approx(1.96 * gaps.sem(), rel=0.5)
    with pytest.raises(InputError, match='vary with "amount"'):
        evaluate(first, X, y).to_data(BY_AMOUNT)


@pytest.mark.parametrize(
    ("cost", "amounts", "message"),
    [
        ("Amont", 1, 'Did you mean "amount"'),
        ("amount", np.nan, "is empty or has a special code in"),
        ("amount", -1, "is below zero in"),
        ("amount", 0, "zero throughout"),
        ("label", 1, "must hold numbers"),
    ],
)
def test_unusable_cost_columns_are_refused(cost, amounts, message):
    frame = loans(0, 200)
    with pytest.raises(InputError, match=message):
        compare(frame.assign(amount=frame["amount"] * amounts), costs=Costs("bad", cost))


@pytest.mark.parametrize("cost", [0, "0*amount", "-2*amount", "", "nan"])
def test_costs_must_be_above_zero(cost):
    with pytest.raises(InputError, match="above zero"):
        Costs("bad", cost)


@pytest.mark.parametrize("method", ["cart", "frontier"])
def test_whole_weights_are_repeated_rows(method):
    X, y = mixed_table(noise=0.3)
    weights = np.random.default_rng(0).integers(0, 5, len(y))
    rows = np.arange(len(y)).repeat(weights)
    weighted, repeated = (
        learner(method).fit(X, y, sample_weight=weights),
        learner(method).fit(X.iloc[rows], y.iloc[rows]),
    )
    assert weighted.ruleset_ == repeated.ruleset_ != learner(method).fit(X, y).ruleset_
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X))


@pytest.mark.parametrize("method", rulefront.METHODS)
def test_every_method_follows_the_heavy_rows(method):
    random = np.random.default_rng(0)
    X, heavy = pd.DataFrame({"x": random.choice(["a", "b"], 600)}), np.arange(600) < 150
    y = (X["x"] == "a") == heavy
    weights = np.where(heavy, 60, 1) * random.uniform(0.5, 1.5, 600)
    assert learner(method).fit(X, y, sample_weight=weights).score(X[heavy], y[heavy]) == 1


def test_weighted_scores_are_scikit_learns():
    X, y = mixed_table(noise=0.4)
    model, weights = learner("cart").fit(X, y), np.random.default_rng(0).lognormal(size=len(y))
    found, given = evaluate(model.ruleset_, X, y, sample_weight=weights).to_data(positive="high"), model.predict(X)
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(y, given, sample_weight=weights))
    assert found["f1"] == pytest.approx(f1_score(y, given, average="macro", sample_weight=weights))
    assert found["precision"] == pytest.approx(precision_score(y, given, pos_label="high", sample_weight=weights))
    assert found["roc_auc"] == pytest.approx(
        roc_auc_score(y == "high", model.predict_proba(X)[:, 0], sample_weight=weights)
    )
    assert found["confusion"] == evaluate(model.ruleset_, X, y).confusion


def test_weights_that_undo_oversampling_restore_the_probabilities():
    frame = loans(0, 6000)
    sample = frame[(frame["label"] == "bad") | (frame.index % 5 == 0)]
    sample = sample.assign(stands_for=np.where(sample["label"] == "bad", 1, 5))
    rules = compare(sample, "label", ["cart"], 3, weight="stands_for").recommended.ruleset
    assert rules.predict_proba(frame)[:, 0].mean() == pytest.approx((frame["label"] == "bad").mean(), abs=0.02)


def test_calibration_goes_by_weight():
    frame = loans(0, 6000)
    sample = frame[(frame["label"] == "bad") | (frame.index % 5 == 0)]
    result = compare(
        sample.assign(cases=np.where(sample["label"] == "bad", 1, 5)), "label", ["cart"], 3, weight="cases"
    )
    found = calibration_on(result.recommended.ruleset, result.rows_context.problem.parts["test"], 0)
    assert found.gap < 0.06 and not found.beyond_chance


def test_the_commands_take_money_and_weights(tmp_path, capsys):
    frame = loans(0, 400).assign(cases=np.arange(400) % 3 + 0.5)
    data, rules = str(tmp_path / "loans.csv"), str(tmp_path / "rules.json")
    frame.to_csv(data, index=False)
    flags = ["--target", "label", "--positive", "bad", "--costs", "0.5*amount,300", "--weight", "cases"]
    assert not main(["fit", data, "--method", "cart", *flags, "-o", rules])
    assert not main(["score", rules, data, *flags, "--json"])
    found, fitted = json.loads(capsys.readouterr().out), rulefront.RuleSet.load(rules)
    assert found["cost"] == pytest.approx(np.average(lost(fitted, frame), weights=frame["cases"]))
    assert "amount" in fitted.columns and "cases" not in fitted.columns
    assert found["intervals"]["specificity"][0] < found["specificity"]
