"""Amounts on too few rows, with too little spread or with too much."""

import re

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, Table, compare, regressor, report, robustness
from rulefront.data.codes import with_codes
from rulefront.data.summary import table_warnings
from rulefront.learners.registry import REGRESSOR_NAMES
from rulefront.views.card_records import card
from rulefront.views.cards import cards_html
from tests.tables import priced_table

X, Y = priced_table()
FRAME = X.assign(price=Y)
pytestmark = pytest.mark.filterwarnings("ignore::rulefront.errors.TableWarning")


@pytest.mark.parametrize("method", REGRESSOR_NAMES)
def test_a_tiny_table_gets_no_rule_for_each_row(method):
    model = regressor(method).fit(X[:12], Y[:12])
    low, high = model.predict_range(X[:12]).T
    assert (low < high).all()


@pytest.mark.parametrize("test", [FRAME[:1], FRAME[:50].assign(price=150_000.0)])
def test_test_rows_of_one_amount_have_no_r2_and_leave_the_estimate_alone(test):
    result = compare(FRAME[50:], methods=["cart"], trials=2, test=test)
    best = result.recommended
    assert result.estimate.parts == ("validation",) and result.estimate.low > 0.5
    assert not any("beyond chance" in caution for caution in result.cautions)
    assert result.summary()["test"].isna().all() and result.data_of(best)["test"]["r2"] is None
    assert "n/a" in cards_html([card(best, letter="A")], result.settings)
    with pytest.raises(InputError, match="same amount"):
        robustness(result)
    assert "n/a" in report(result, [best])


def test_two_test_rows_do_not_overrule_the_validation_rows():
    near = FRAME[:2].assign(price=[150_000.0, 150_010.0])
    result = compare(FRAME[50:], methods=["cart"], trials=2, test=near)
    assert result.recommended.test.r2 < -100 and result.estimate.score > 0.5


def test_losses_that_are_mostly_zero_are_amounts():
    losses = np.r_[np.zeros(376), np.random.default_rng(0).lognormal(7, 1.3, 24).round(), np.nan]
    table = Table.from_frame(pd.DataFrame({"x": np.arange(401) % 7, "loss": losses}))
    assert table.task == "regression" and 'Left out 1 row with no amount in "loss".' in table.notices


def test_one_group_of_test_rows_gives_no_sure_score():
    result = compare(FRAME.assign(shop=np.arange(len(Y)) % 3), target="price", methods=["cart"], trials=2, group="shop")
    low, high = result.settings.axes.interval(result.recommended.test)
    assert high - low > 0.1 and result.estimate.high - result.estimate.low > 0.1


@pytest.mark.parametrize("code", [-9, 9_999_999])
def test_a_code_among_the_amounts_is_pointed_out_and_cannot_be_declared(code):
    table = Table.from_frame(X.assign(price=Y.mask(Y.index % 40 == 0, code)))
    assert any(f"amounts: {code} (10 rows)" in warning for warning in table_warnings(table))
    assert not any("special codes" in warning for warning in table_warnings(Table.from_frame(FRAME)))
    with pytest.raises(InputError, match="cannot have special codes"):
        with_codes(table, {"price": [code]})


def test_a_report_does_not_say_whose_each_amount_is():
    result = compare(FRAME, methods=["cart"], trials=2)
    assert set(re.findall(r"(A row|Row \d+): predicted", report(result, [result.recommended]))) == {"A row"}


def test_rows_too_few_to_judge_by_are_refused():
    with pytest.raises(InputError, match="More rows with different amounts"):
        compare(FRAME[:5], task="regression", methods=["cart"], trials=2)
