"""Limits steer the search, and the recommendation keeps them on rows that it has never seen."""

import numpy as np
import pandas as pd
import pytest

import rulefront
from rulefront import Costs, InputError, Limits, compare
from rulefront.search.settings import Settings
from rulefront.views.headline import headline

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.TableWarning")


def alerts(seed, rows):
    """About 5% are fraud, and the chance rises smoothly with two columns."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["amount", "speed", "noise"])
    odds = 1.8 * X["amount"] + X["speed"] - 4.4
    return X.assign(label=np.where(random.random(rows) < 1 / (1 + np.exp(-odds)), "fraud", "fine")), odds


def on_new_rows(solution):
    """The shares flagged and caught, and what the true odds would catch with as many flags."""
    frame, odds = alerts(99, 40_000)
    flagged, fraud = solution.ruleset.predict(frame) == "fraud", frame["label"].to_numpy() == "fraud"
    return flagged.mean(), flagged[fraud].mean(), fraud[np.argsort(-odds)[: flagged.sum()]].sum() / fraud.sum()


def searched(limits, methods=("cart", "frontier"), **choices):
    return compare(alerts(0, 4000)[0], methods=methods, trials=5, limits=limits, **choices)


@pytest.mark.parametrize("careful", [True, False])
def test_a_budget_is_spent_and_kept(careful):
    result = searched(Limits("fraud", max_flagged=0.02), careful=careful)
    flagged, caught, possible = on_new_rows(result.recommended)
    assert 0.012 < flagged < 0.026
    assert caught > 0.7 * possible
    assert result.estimate.low < caught < result.estimate.high
    assert result.settings.axes.title == "Share caught"
    assert "Expect to catch" in headline(result)[1]


def test_a_floor_on_recall_is_kept_and_most_rows_are_cleared():
    result = searched(Limits("fraud", min_recall=0.95))
    flagged, caught, _ = on_new_rows(result.recommended)
    assert caught > 0.9 and flagged < 0.55
    assert result.estimate.low < 1 - flagged < result.estimate.high


def test_a_floor_on_precision_is_kept():
    frame = alerts(99, 40_000)[0]
    flagged = searched(Limits("fraud", min_precision=0.5)).recommended.ruleset.predict(frame) == "fraud"
    assert (frame["label"][flagged] == "fraud").mean() > 0.47 and flagged.mean() > 0.005


@pytest.mark.parametrize("method", rulefront.METHODS)
def test_every_method_aims_at_the_budget(method):
    limits = Limits("fraud", max_flagged=0.1)
    result = compare(alerts(1, 1500)[0], methods=[method], trials=3, careful=False, limits=limits)
    assert not result.failures
    rates = result.pick(method).to_data(positive="fraud")["validation"]
    assert 0 < rates["flagged"] <= 0.1 and rates["recall"] > 0.25


def test_when_nothing_meets_the_limits_the_nearest_is_named():
    result = searched(Limits("fraud", max_flagged=0.02, min_recall=0.9), ["cart"])
    assert result.recommended is None and result.estimate is None
    assert any(result.nearest.id in notice and "No rules were found" in notice for notice in result.notices)
    assert result.best_picks() == [result.nearest]
    assert result.nearest.ruleset.predict(alerts(0, 4000)[0]).tolist().count("fraud")


def test_a_set_that_flags_nobody_is_never_recommended():
    frame = alerts(0, 600)[0]
    result = compare(
        frame, methods=["cart"], trials=3, costs=Costs("fraud", 1, 10**5), params={"cart": {"min_leaf_share": 0.3}}
    )
    assert result.solutions and result.recommended is None
    assert 'No set flags any row as "fraud", so none is recommended.' in result.notices
    assert not Limits("fraud", max_flagged=0.5).admit(result.solutions[0].train)


def test_a_cap_on_rules_steers_too():
    result = searched(Limits(max_rules=4), careful=False)
    assert {solution.train.rules <= 4 for solution in result.solutions} == {True}


def test_test_rows_choose_nothing():
    limits, frame = Limits("fraud", max_flagged=0.05), alerts(0, 1500)[0]
    first, second = (
        compare(frame, methods=["cart", "frontier"], trials=3, limits=limits, test=alerts(seed, 400)[0])
        for seed in (1, 2)
    )
    assert [s.id for s in first.solutions] == [s.id for s in second.solutions]
    assert first.recommended.id == second.recommended.id


def test_limits_with_constraints_and_codes():
    frame = alerts(0, 3000)[0]
    frame.loc[::25, "speed"] = -9
    table = rulefront.read_table(frame.to_csv(index=False).encode(), codes={"speed": [-9]})
    limits, first = Limits("fraud", max_flagged=0.08), "IF noise > 2.2 THEN fraud"
    result = compare(
        table, methods=["frontier"], trials=4, careful=False, limits=limits, first=first, monotone={"amount": "up"}
    )
    flagged, caught, possible = on_new_rows(result.recommended)
    assert result.recommended.text.splitlines()[1].startswith("IF noise > 2.2 THEN")
    assert 0.05 < flagged < 0.095 and caught > 0.65 * possible


def test_limits_are_stored_and_must_concern_the_class_of_interest():
    settings = Settings(limits=Limits("bad", min_recall=0.9), lean=3.5)
    assert Settings.from_json(settings.to_json()) == settings
    with pytest.raises(InputError, match='the limits are for "good"'):
        Settings(positive="bad", limits=Limits("good", min_recall=0.9))
