"""Limits, costs, weights and constraints, used together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from rulefront import Costs, InputError, Limits, RuleSet, compare, evaluate, operating_points
from rulefront.metrics.confusions import Confusions
from rulefront.search.settings import Settings
from rulefront.views.headline import headline
from tests.rules.brute_force import goes_against

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.TableWarning")

FIRST = "IF debt > 27 THEN bad IF income > 90 THEN good"


def loans(rows=900):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "income": random.integers(10, 100, rows),
            "debt": random.integers(0, 30, rows),
            "job": random.choice(list("abcd"), rows),
            "amount": random.lognormal(7, 1, rows).round(),
        }
    )
    risk = 0.13 * frame.debt - 0.03 * frame.income + (frame.job == "a") - 2.3 + 0.6 * random.logistic(size=rows)
    return frame.assign(y=np.where(risk > 0, "bad", "good"))


def search(frame=None, methods=("cart",), **options):
    return compare(loans() if frame is None else frame, "y", methods, 3, careful=False, group=False, **options)


def test_moving_the_cut_off_keeps_the_constraints():
    frame, costs, monotone = loans(), Costs("bad", "0.1*amount", 40), {"debt": "up"}
    result = search(frame, ("cart", "scorecard"), costs=costs, first=FIRST, monotone=monotone)
    rows = frame.iloc[result.rows_context.problem.row_numbers["validation"]]
    declined, accepted = frame[frame.debt > 27], frame[(frame.debt <= 27) & (frame.income > 90)]
    assert {solution.method for solution in result.picks()} == {"cart", "scorecard"}
    for solution in result.picks():
        points = operating_points(result, solution)
        assert len(points) > 2 and points[0].flagged == pytest.approx((rows.debt > 27).mean())
        assert solution.ruleset.way.reads_all or all(0 < point.risk < 1 for point in points)
        for point in points:
            rules = point.ruleset
            assert set(rules.predict(declined)) == {"bad"} and set(rules.predict(accepted)) == {"good"}
            assert not goes_against(rules, frame, monotone, "bad")
            found = evaluate(rules, rows, rows.y, costs=costs).to_data(costs)
            assert (point.flagged, point.cost) == pytest.approx((found["flagged"], found["cost"]))


def test_money_is_not_compared_with_an_answer_that_the_budget_rules_out():
    result = search(costs=Costs("bad", "0.6*amount", 40), limits=Limits("bad", max_flagged=0.15))
    assert not [notice for notice in result.notices if 'answering "bad"' in notice]
    assert any('less than answering "good" for every row' in line for line in headline(result))


@pytest.mark.parametrize(
    ("limits", "words", "cost"),
    [
        ({}, 'answering "bad" for every row', 0.8),
        ({"max_flagged": 0.3}, 'answering "good" for every row', 2),
        ({"min_precision": 0.5}, 'answering "good" for every row', 2),
        ({"min_recall": 0.5}, 'answering "bad" for every row', 0.8),
        ({"min_recall": 0.5, "max_flagged": 0.3}, "flagging as many rows at random", 0.25 * 0.8 + 0.75 * 2),
    ],
)
def test_the_cost_without_rules_is_that_of_an_answer_within_the_limits(limits, words, cost):
    axes = Settings(costs=Costs("bad", 10), limits=Limits("bad", **limits)).axes
    figures = Confusions(classes=["bad", "good"], confusion=[[15, 5], [10, 70]])
    assert axes.without_rules(figures) == (words, pytest.approx(cost))


def test_one_condition_meets_a_budget_below_a_decile():
    frame = loans()
    frame["debt"] += np.random.default_rng(1).random(len(frame)).round(2)
    best = search(frame, limits=Limits("bad", max_flagged=0.04, max_rules=2)).recommended
    flagged = best.ruleset.predict(frame) == "bad"
    assert len(best.ruleset) == 2 and flagged.mean() < 0.05 and (frame.y[flagged] == "bad").mean() > 0.3


def test_kind_validation_rows_do_not_excuse_a_set_that_misses_the_limits():
    result = search(limits=Limits("bad", max_flagged=0.1))
    best = result.recommended
    over = replace(best.train, confusion=[[60, 30], [60, 390]])
    assert replace(result, solutions=[best]).recommended
    assert replace(result, solutions=[replace(best, train=over)]).recommended is None


def test_no_trial_is_lost_to_a_split_or_to_the_first_rules_under_a_limit_on_rules():
    result = search(methods=("cart", "scorecard"), limits=Limits("bad", max_flagged=0.2, max_rules=5), first=FIRST)
    assert result.recommended and max(solution.train.rules for solution in result.solutions) <= 5


def test_first_rules_that_cannot_meet_the_limits_are_named_as_the_cause():
    limits = Limits("bad", max_flagged=0.02, min_recall=0.99, max_rules=3)
    notices = search(limits=limits, first="IF debt > 27 THEN bad IF income > 50 THEN good").notices
    told = " ".join(notice for notice in notices if notice.startswith("The rules that come first"))
    assert all(words in told for words in ("no room", "over the budget", "more than may be missed"))


def test_a_floor_of_100_percent_is_met_by_a_lower_cut_off_and_is_not_promised():
    result = search(methods=["scorecard"], limits=Limits("bad", min_recall=1))
    assert len(result.by_method["scorecard"]) == len(result.solutions) and result.estimate.score > 0.05
    assert any("can promise a recall of 100%" in notice for notice in result.notices)


def test_a_model_of_ones_own_goes_with_rows_of_weight_zero():
    frame = loans(400).drop(columns="job")
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(frame.drop(columns="y"), frame.y)
    result = search(frame.assign(w=np.arange(400) % 3), ensemble=model, weight="w")
    assert result.recommended.train.fidelity > 0.5


def test_a_boolean_class_goes_by_any_of_its_names():
    frame = loans(400)
    result = search(frame.assign(y=frame.y == "bad"), positive="1", limits=Limits(True, max_flagged=0.2))
    assert 0 < result.recommended.ruleset.predict(frame).mean() < 0.3
    assert Settings(positive=1, costs=Costs(1.0, 5)).class_of_interest == 1
    with pytest.raises(InputError, match="but the limits are for"):
        Settings(positive=0, limits=Limits(True, max_flagged=0.2))


@pytest.mark.parametrize("constraint", [{"monotone": {"Debt": "up"}}, {"first": FIRST}])
def test_a_constraint_on_a_kept_out_column_says_so(constraint):
    with pytest.raises(InputError, match='"debt" is kept out of this run'):
        search(ignore=["debt"], positive="bad", **constraint)


def test_a_kept_out_column_may_be_forbidden_too():
    result = search(ignore=["job", "debt"], forbid=["Job", "debt > 20", "amount"])
    assert result.recommended.ruleset.columns == ("income",)


def test_a_test_file_without_the_class_of_interest_does_not_make_the_share_caught_zero():
    frame = loans(1200)
    result = search(frame[:900], test=frame[900:].query("y == 'good'"), limits=Limits("bad", max_flagged=0.1))
    assert result.estimate.parts == ("validation",) and 0 < result.estimate.low < result.estimate.high


@pytest.mark.parametrize("method", ["scorecard", "rulefit"])
def test_a_first_rule_forces_the_decision_but_not_the_probability(method, tmp_path):
    frame = loans()
    result = search(frame, [method], positive="bad", first="IF job = b THEN bad IF debt > 27 THEN good")
    best = result.recommended
    knocked_out, let_in = frame[frame.job == "b"], frame[(frame.job != "b") & (frame.debt > 27)]
    sets = [best.ruleset, result.with_rules(best.text).own[0].ruleset, operating_points(result)[1].ruleset]
    for name in ("set.txt", "set.json"):
        best.ruleset.save(tmp_path / name)
        sets.append(RuleSet.load(tmp_path / name))
    for rules in sets:
        for rows, label in ((knocked_out, "bad"), (let_in, "good")):
            assert set(rules.predict(rows)) == {label}
            assert rules.predict_proba(rows)[:, 0] == pytest.approx((rows.y == "bad").mean(), abs=0.13)
    if method == "scorecard":
        by_total = sum(sum(counts) for _, counts in best.train.counts_by_points)
        assert by_total == best.train.rows - sum(best.train.rows_decided[:2])


def test_weights_are_named_with_the_results_and_must_leave_two_classes():
    frame = loans()
    assert 'go by the weights in "amount"' in search(frame, weight="amount").basis.division
    with pytest.raises(InputError, match="Only rows of one class have a weight"):
        search(frame.assign(w=1 * (frame.y == "good")), weight="w")


def test_a_budget_of_nothing_is_refused():
    with pytest.raises(InputError, match="budget of zero"):
        search(limits=Limits("bad", max_flagged=0))


def test_a_likely_code_in_a_cost_column_is_warned_of_even_if_the_column_is_kept_out():
    frame = loans()
    frame.loc[:19, "amount"] = 99_999_999
    notices = search(frame, costs=Costs("bad", "amount", 400), ignore=["amount"]).notices
    assert any('"amount" may hold special codes, which count as money: 99999999 (20 rows)' in n for n in notices)
