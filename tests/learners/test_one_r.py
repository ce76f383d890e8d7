import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.reference import load_table
from rulefront import RuleSet
from rulefront.learners.one_r import OneRClassifier, fill_buckets


def plain_buckets(blocks, weights, least_rows):
    buckets = []
    for index, block in enumerate(blocks):
        counts = np.bincount(block, minlength=len(weights))
        if buckets:
            held = buckets[-1][1]
            majority = (held * weights).argmax()
            if held[majority] < least_rows or (counts * weights).argmax() == majority:
                held += counts
                continue
        buckets.append((index, counts))
    return [first for first, _ in buckets], [counts.tolist() for _, counts in buckets]


def fitted(X, y, **params):
    return OneRClassifier(**{"class_weight": None, "simplify": False} | params).fit(X, y).ruleset_


@pytest.mark.parametrize("weights", [(1, 1), (1, 1, 1, 1), (0.5, 2, 0.7)])
@pytest.mark.parametrize("least_rows", [1, 3, 6, 1000])
def test_buckets_agree_with_the_plain_twin(weights, least_rows):
    random, weights = np.random.default_rng(0), np.array(weights, dtype=float)
    blocks = [random.integers(len(weights), size=size, dtype=np.int32) for size in random.integers(1, 5, 200)]
    starts = np.cumsum([0, *map(len, blocks)])
    by_stratum = np.arange(len(weights)), np.ones(len(weights))
    firsts, counts = fill_buckets(starts, np.concatenate(blocks), *by_stratum, weights, least_rows)
    assert (firsts.tolist(), counts.tolist()) == plain_buckets(blocks, weights, least_rows)


def test_matches_weka(shared):
    cases = [case for case in json.loads((shared / "oracles" / "weka.json").read_text()) if case["learner"] == "OneR"]
    assert cases
    for case in cases:
        X, y = load_table(case["dataset"])
        test = np.arange(len(X)) % 5 == 4
        ruleset = fitted(X[~test], y[~test])
        expected = np.array([case["classes"][int(digit, 36)] for digit in case["predictions"]])
        known = X[test][list(ruleset.columns)].notna().all(axis=1).to_numpy()
        assert len(ruleset) == case["size"], case["dataset"]
        assert list(ruleset.predict(X[test])[known]) == list(expected[known]), case["dataset"]


def test_ranges_meet_midway_and_gaps_form_a_group():
    X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, np.nan]})
    assert fitted(X, list("aabbaac"), min_bucket=2) == RuleSet.from_text("""
        IF x < 2.5 THEN "a"
        IF x >= 2.5 AND x < 4.5 THEN "b"
        IF x >= 4.5 THEN "a"
        IF x IS MISSING THEN "c"
        OTHERWISE "a"
    """)


@pytest.mark.parametrize("values", [(1.0, np.nextafter(1, 2)), (1e308, 1.7e308)])
def test_a_boundary_parts_extreme_values(values):
    X = pd.DataFrame({"x": values})
    assert list(fitted(X, ["a", "b"], min_bucket=1).predict(X)) == ["a", "b"]


def test_min_share_pools_rare_categories_so_that_an_identifier_does_not_win():
    X = pd.DataFrame({"id": [f"row {row}" for row in range(100)], "kind": ["p"] * 50 + ["q"] * 46 + list("rstu")})
    y = ["no"] * 49 + ["yes"] * 47 + ["no"] * 4
    assert fitted(X, y).columns == ("id",)
    assert fitted(X, y, min_share=0.05) == RuleSet.from_text("""
        IF kind = "p" THEN "no"
        IF kind = "q" THEN "yes"
        IF kind NOT IN {"p", "q"} THEN "no"
        OTHERWISE "no"
    """)


def test_columns_without_a_known_value_give_one_rule():
    assert fitted(pd.DataFrame({"x": [np.nan] * 3}), list("abb")) == RuleSet.from_text('ELSE "b"')
