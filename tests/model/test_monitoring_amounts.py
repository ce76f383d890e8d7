"""Scoring and monitoring with rules that give amounts."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from rulefront import InputError, RuleSet, compare, monitor, read_table
from rulefront.learners.registry import regressor
from rulefront.model.describing import with_target_of
from rulefront.reading.sheet import InputFile
from rulefront.service.scoring import monitor_file, score_file


def houses(seed, rows):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"area": random.uniform(50, 250, rows).round(), "town": random.choice(["a", "b", "c"], rows)})
    price = (1000 * X["area"] + 60_000 * (X["town"] == "a")) * random.lognormal(0, 0.12, rows)
    return X, price.round().rename("price")


def as_file(frame, **options):
    return InputFile(frame.to_csv(index=False, **options).encode(), name="new.csv")


@pytest.fixture(scope="module", params=["cart", "rulefit"])
def rules(request):
    return regressor(request.param).fit(*houses(0, 1500)).ruleset_


def test_fresh_rows_raise_no_alert_however_few_or_many(rules):
    alerts = [monitor(rules, *houses(seed, rows)).alerts for seed, rows in enumerate([1, 2, 10, 100, 20_000] * 4, 1)]
    assert alerts == [[]] * 20


def test_the_figures_are_those_of_the_rows(rules):
    (X, y), (old_X, old_y) = houses(1, 400), houses(0, 1500)
    found, given, (low, high) = monitor(rules, X, y), rules.predict(X), rules.predict_range(X).T
    assert (found.mean_amount.now, found.mean_amount.before) == pytest.approx(
        (given.mean(), rules.predict(old_X).mean())
    )
    assert found.score.mae.now == pytest.approx(mean_absolute_error(y, given))
    assert found.score.mae.promised == pytest.approx(mean_absolute_error(old_y, rules.predict(old_X)))
    assert found.score.bias.now == pytest.approx(y.mean() - given.mean())
    assert found.score.within_range.now == pytest.approx(y.between(low, high).mean())
    assert (found.decisions, found.flagged, found.score.basis) == ([], None, "training")
    assert json.loads(json.dumps(found.to_data(), allow_nan=False))["score"]["rows"] == 400
    assert "mean absolute error" in repr(found) and "accuracy" not in repr(found)


def test_larger_houses_shift_the_column_the_rules_and_the_mean_but_keep_their_ranges(rules):
    X, y = houses(2, 2000)
    found = monitor(rules, X[X["area"] > 100], y[X["area"] > 100])
    assert found.columns[0].alert and found.mean_amount.alert and any(share.alert for share in found.rules)
    assert any(alert.startswith("The amounts have shifted") for alert in found.alerts)
    assert not found.score.bias.alert


@pytest.mark.parametrize(("factor", "side"), [(1.08, "above"), (0.92, "below")])
def test_a_change_in_prices_shows_only_with_the_true_ones(rules, factor, side):
    X, y = houses(3, 600)
    found = monitor(rules, X, y * factor)
    assert not monitor(rules, X).alert and found.score.bias.alert
    assert any(f"{side} the given ones" in alert for alert in found.alerts)


def test_more_noise_raises_the_error_and_empties_the_ranges(rules):
    X, y = houses(4, 600)
    score = monitor(rules, X, y + np.random.default_rng(0).normal(0, 30_000, len(y))).score
    assert (score.mae.alert, score.within_range.alert, score.bias.alert) == (True, True, False)


def test_one_slip_among_the_true_amounts_is_named_and_left_out(rules):
    X, y = houses(5, 300)
    found = monitor(rules, X, y.mask(y.index == 7, 999_999_999).mask(y.index < 5))
    assert (found.alert, found.score.rows) == (False, 294) and "999999999" in found.notices[0]


def test_true_amounts_that_are_lacking_or_too_few(rules):
    X, y = houses(6, 20)
    assert monitor(rules, X, y * np.inf).notices == ["No row has a true amount, so there is no score."]
    assert monitor_file(rules, as_file(X.assign(price="unsold"))).score is None
    with pytest.raises(InputError, match="20 rows and 19 true amounts"):
        monitor(rules, X, y[1:])


def test_a_perfect_set_that_stays_perfect_is_quiet_and_one_that_does_not_is_not():
    X = pd.DataFrame({"x": np.arange(400) % 4})
    rules = regressor("cart").fit(X, 10.0 * X["x"]).ruleset_
    assert not monitor(rules, X, 10.0 * X["x"]).alert
    assert [monitor(rules, X, 10.0 * X["x"] + miss).score.mae.alert for miss in (1e-9, 3)] == [False, True]


def test_a_run_s_set_promises_its_test_rows_each_counted_once():
    X, y = houses(7, 500)
    table = read_table(as_file(X.assign(price=y, count=1 + 50 * (X["area"] > 200))).source, "price", name="t.csv")
    context = compare(table.with_roles(weight="count"), methods=["cart"], trials=1).context
    solution = context.described(context.own_solution("IF area > 150 THEN 220,000 ELSE 120,000"))
    test, promise = context.problem.parts["test"], solution.ruleset.baseline.amounts
    assert (promise.basis, promise.rows) == ("test", len(test))
    assert promise.mae == pytest.approx(mean_absolute_error(test.amounts, solution.ruleset.predict(test.rows)))
    assert promise.mae != pytest.approx(solution.test.mae)


@pytest.mark.parametrize(
    ("written", "separator"),
    [
        (lambda price: f"${price:,.0f}", ","),
        (lambda price: f"{price:,.2f} €".translate(str.maketrans(",.", ".,")), ";"),
        (lambda price: f"{price / 1000}k", ","),
    ],
)
def test_true_amounts_are_read_as_the_training_file_s_were(written, separator):
    (X, y), (new_X, new_y) = houses(8, 300), houses(9, 80)
    table = read_table(as_file(X.assign(price=y.map(written)), sep=separator).source, name="t.csv")
    rules = with_target_of(regressor("cart").fit(table.X, table.y).ruleset_, table)
    rules = RuleSet.parse(rules.file_content(".txt"))
    error = mean_absolute_error(new_y * table.y[0] / y[0], rules.predict(new_X))
    assert monitor_file(rules, as_file(new_X.assign(Price=new_y.map(written)))).score.mae.now == pytest.approx(error)
    assert monitor(rules, new_X, new_y.map(written)).score.mae.now == pytest.approx(error)


def test_a_scored_file_has_ranges_and_names_the_fallback_s_amount():
    rules = RuleSet.from_text("IF x <= 1 THEN 10 (5 to 12) IF x > 2 THEN 30 OTHERWISE 12,000 (1 to 20,000)")
    (answers,) = score_file([rules], as_file(pd.DataFrame({"x": [1, 2], "id": ["a", "b"]})))
    assert answers.decisions.to_dict("list") == {
        **{"prediction": [10, 12_000], "rule": [1, 0], "row": [1, 2], "low": [5, 1], "high": [12, 20_000]},
        "reasons": ["x is at most 1", "no rule covers this case"],
    }
    assert "the fallback amount, 12,000 (1 to 20,000)" in answers.warnings[0]


@pytest.mark.parametrize("damage", [{"rows": 0}, {"mae": -1}, {"within_range": 2}, {"bias_error": 1e300}])
def test_a_damaged_promise_is_refused(rules, damage):
    data = json.loads(rules.to_json())
    data["schema"]["baseline"]["amounts"] |= damage
    with pytest.raises(InputError, match="damaged"):
        RuleSet.from_json(json.dumps(data))


def test_edited_rules_have_only_their_columns_compared(rules):
    edited = replace(rules, rules=(replace(rules.rules[0], label=1.0), *rules.rules[1:]))
    found = monitor(edited, *houses(1, 50))
    assert (found.mean_amount, found.score, len(found.columns)) == (None, None, 2)
