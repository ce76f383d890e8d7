"""An ensemble that learns chances by count and is then told the price, against the odds worked out by hand."""

import numpy as np
import pytest
from scipy.special import logit

from rulefront import Costs, Table, compare
from rulefront.rules.constraints import Constraints
from rulefront.runs.consistency import check_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.libraries import fit_forest
from rulefront.search.preparing import prepare
from rulefront.search.pricing import by_count, is_priced
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.search.test_money_and_weights import BY_AMOUNT, loans

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.TableWarning")
STUMPS = {"n_estimators": 30, "max_depth": 1, "learning_rate": 0.3}


def learning(frame, costs=BY_AMOUNT, ignore=(), **choices):
    table = Table.from_frame(frame, "label", ignore=ignore)
    return prepare(table, Settings(costs=costs, **choices))[0].problem.learning


@pytest.mark.parametrize("good", ["good", "all right"])
@pytest.mark.parametrize(
    ("missed", "false_alarm"), [("0.5*AMOUNT", 300), (900, "fee"), ("amount", "2*fee"), ("amount", "0.2*amount")]
)
def test_the_odds_are_those_of_the_expected_costs(good, missed, false_alarm):
    frame = loans(0, 4000).replace({"label": {"good": good}})
    frame["fee"] = np.random.default_rng(1).lognormal(5, 0.7, len(frame)).round()
    rows = learning(frame, Costs("bad", missed, false_alarm))
    cost = [p.factor * (rows.features.column(p.column)[1] if p.column else 1) for p in rows.costs.prices]
    truth = -1.8 - rows.features.column("score")[1] + np.log(cost[0] / cost[1])
    found = logit(fit_forest("xgboost", STUMPS, rows).predict_proba(rows.features)[:, rows.classes.index("bad")])
    assert np.median(abs(found - truth)) < 0.25


def test_by_count_keeps_each_class_as_heavy_and_keeps_row_weights():
    frame = loans(0, 500).assign(cases=np.arange(500) % 3 + 0.5)
    table = Table.from_frame(frame, "label").with_roles(weight="cases")
    rows = prepare(table, Settings(costs=BY_AMOUNT))[0].problem.learning
    even = by_count(rows)
    assert even.strata.class_totals == pytest.approx(rows.strata.class_totals)
    assert len(np.unique((even.weights / rows.worth.weights).round(9))) == 2


def test_the_price_is_added_only_from_a_column_that_the_ensemble_may_read_freely():
    frame = loans(0, 400)
    assert is_priced(learning(frame))
    assert not is_priced(learning(frame, Costs("bad", 5)))
    assert not is_priced(learning(frame, ignore=["amount"]))
    assert not is_priced(learning(frame, preset="paper"))
    assert not is_priced(learning(frame.assign(amount=frame["amount"].where(frame["label"] == "bad"))))
    for constraints in (Constraints({"amount": "down"}), Constraints(forbid=["amount"])):
        assert not is_priced(learning(frame, constraints=constraints))


@pytest.mark.parametrize("amounts", [lambda a: a * (a > 700), lambda a: a * 0 + 5, lambda a: a + 1e12])
def test_every_approximator_reads_it_with_three_classes_and_odd_amounts(amounts):
    frame = loans(0, 400).assign(amount=lambda f: amounts(f["amount"]))
    frame.loc[frame["score"] > 1, "label"] = "best"
    result = compare(frame, methods=["frontier", "rulecosi", "fbt"], trials=1, costs=BY_AMOUNT, careful=False)
    assert not result.failures and result.solutions


def test_a_stored_run_keeps_the_priced_ensemble():
    settings, store = Settings(methods=("frontier",), trials=3, costs=BY_AMOUNT), Store()
    run = work(store, create_comparison(store, Table.from_frame(loans(0, 600), "label"), settings))
    check_run(store, run.id)
