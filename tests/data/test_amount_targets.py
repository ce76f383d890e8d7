import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, Table, read_table
from rulefront.data.extremes import capped, extremes, overwhelming
from rulefront.data.summary import table_warnings
from tests.tables import priced_table

RANDOM = np.random.default_rng(0)


def table_of(values, name="outcome", **options):
    return Table.from_frame(pd.DataFrame({"x": np.arange(len(values)) % 7, name: values}), **options)


@pytest.mark.parametrize(
    ("values", "name", "task"),
    [
        (RANDOM.normal(size=200), "price", "regression"),
        (RANDOM.integers(0, 500, 200), "price", "regression"),
        (RANDOM.negative_binomial(2, 0.25, 2000), "days", "regression"),
        (RANDOM.negative_binomial(2, 0.25, 2000), "class", "classification"),
        (RANDOM.integers(0, 26, 2000), "letter", "classification"),
        (RANDOM.permutation(30)[RANDOM.geometric(0.15, 2000).clip(max=29)], "disease", "classification"),
        (RANDOM.integers(1, 6, 200), "stars", "classification"),
    ],
)
def test_the_guess(values, name, task):
    table = table_of(values, name)
    assert (table.task, any("continuous target" in notice for notice in table.notices)) == (task, task == "regression")
    assert Table.from_bytes(table.to_bytes()).task == task


def test_the_user_overrules_it_either_way():
    assert table_of(RANDOM.integers(1, 6, 200), task="Regression").task == "regression"
    assert table_of(np.arange(600) % 60, task="classification").y.nunique() == 60
    assert table_of(np.arange(600) % 60, categorical=["outcome"]).task == "classification"


@pytest.mark.parametrize(
    ("values", "task", "cause"),
    [
        (["a", "b"] * 10, "regression", "must hold numbers"),
        ([3.5] * 20, "regression", "3.5 in every row"),
        ([*range(100), 1e60], None, "the limit"),
        (RANDOM.normal(size=200), "classification", "names rows"),
        ([1, 2] * 10, "ranking", "ranking"),
    ],
)
def test_what_cannot_be_learned_is_refused(values, task, cause):
    with pytest.raises(InputError, match=cause):
        table_of(values, task=task)


def test_amounts_are_read_as_people_write_them():
    prices = [1000.5 + 37 * row for row in range(60)]
    german = (f"{price:,.2f} €".translate(str.maketrans(",.", ".,")) for price in prices)
    lines = [f"{row % 5};{price}" for row, price in enumerate(german)]
    table = read_table("\n".join(["rooms;price", *lines, "3;"]).encode())
    assert (table.task, table.y.tolist()) == ("regression", prices)
    assert any("Left out 1 row" in notice for notice in table.notices)


def test_a_file_whose_target_is_text_is_not_taken_for_amounts():
    with pytest.raises(InputError, match="cannot be numeric: it holds text"):
        read_table("german", task="regression")


def test_a_long_tail_is_seldom_taken_for_a_slip():
    tails = [np.random.default_rng(seed).lognormal(0, 1 + seed % 2, 1000) for seed in range(200)]
    assert sum(overwhelming(tail).any() for tail in tails) <= 3
    mostly_nothing = np.append(np.zeros(997), [10, 40, 5000])
    assert (capped(mostly_nothing) == mostly_nothing).all()


@pytest.mark.parametrize("slips", [[9e9], [-9e9], [9e9, 9e9], [9e9, 2e6]])
def test_slips_are_found_and_named(slips):
    X, y = priced_table()
    y[: len(slips)] = slips
    assert np.flatnonzero(extremes(y.to_numpy())).tolist() == list(range(len(slips)))
    (warning,) = table_warnings(Table.from_frame(X.assign(price=y)))
    assert "9000000000" in warning


def test_a_column_that_gives_the_amount_away_is_named():
    X, y = priced_table()
    assert table_warnings(Table.from_frame(X.assign(price=y))) == []
    (warning,) = table_warnings(Table.from_frame(X.assign(tax=(0.19 * y).round(), price=y)))
    assert '"tax" alone predicts "price"' in warning
