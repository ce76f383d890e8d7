"""Alternatives use other columns, are as good on new rows, and leave the run as it was."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.alternatives import copies
from rulefront import Costs, InputError, Limits, compare, evaluate, read_table, robustness
from rulefront.analysis.alternatives import column_roles, disagreement
from rulefront.cli import main
from rulefront.runs.consistency import check_run
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.search.basis import unpacked
from rulefront.views.alternatives import role_lines, summary

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.errors.TableWarning")

TABLE = copies(3600, noise=0.15)
SAMPLE, UNSEEN = TABLE[:600], TABLE[600:]
QUICK = {"methods": ["cart"], "trials": 6, "careful": False}


def true_score(solution):
    return evaluate(solution.ruleset, UNSEEN, UNSEEN["label"]).balanced_accuracy


def one_cause():
    """The class needs "alone", and either of two equal columns."""
    table = copies(500, noise=0)[["a0", "a1", "b0", "noise0"]].rename(columns={"b0": "alone"})
    return table.assign(label=np.where((table["a0"] > 0) & (table["alone"] > 0), "yes", "no"))


@pytest.fixture(scope="module")
def result():
    return compare(SAMPLE, methods=["cart", "frontier"], trials=5)


@pytest.fixture(scope="module")
def found(result):
    return result.alternatives_to(result.recommended)


def test_eight_have_other_columns_and_are_as_good_on_unseen_rows(result, found):
    columns = {frozenset(each.ruleset.columns) for each in found.solutions}
    assert len(columns) == len(found.solutions)
    assert len(columns - {frozenset(result.recommended.ruleset.columns)}) >= 8
    assert np.mean(list(map(true_score, found.solutions))) > true_score(result.recommended) - 0.015
    score_of = result.settings.axes.score_of
    assert all(score_of(result.recommended) - score_of(each) <= result.margin for each in found.solutions)


def test_they_are_cross_validated_as_the_run_is(result, found):
    tree = next(each for each in found.solutions if each.is_alternative)
    right = unpacked(tree.answers) == result.basis.y
    assert tree.validation.accuracy == pytest.approx(right.mean()) and right.mean() != tree.train.accuracy
    assert tree.ruleset.schema is not None


def test_test_rows_have_no_say():
    def offered(test):
        return [each.text for each in compare(SAMPLE, test=test, **QUICK).alternatives()]

    flipped = UNSEEN[:200].assign(label=UNSEEN["label"][:200].to_numpy()[::-1])
    assert offered(UNSEEN[:200]) == offered(flipped) != []


def test_a_kept_alternative_moves_neither_the_recommendation_nor_the_fronts(result, found):
    tree = next(each for each in found.solutions if each.is_alternative)
    kept = replace(result, solutions=[*result.solutions, replace(tree, validation=tree.train)])
    assert (kept.headline_data(), kept.to_data()) == (result.headline_data(), result.to_data())


def test_the_luck_of_a_chosen_alternative_is_taken_off(result, found):
    axes, tree = result.settings.axes, next(each for each in found.solutions if each.is_alternative)
    (right, wrong), others = result.recommended.validation.confusion
    # Five more rows right than the recommended set.
    confusion = [[right + 5, wrong - 5], others]
    score = (confusion[0][0] / (right + wrong) + others[1] / sum(others)) / 2
    lucky = replace(tree, validation=replace(tree.validation, confusion=confusion, balanced_accuracy=score))
    estimate = result.estimate_of(lucky)
    assert estimate.score < axes.shown(lucky.validation.pooled(lucky.test)) - 0.005
    assert estimate.low < true_score(tree) < estimate.high


def test_a_needed_column_and_its_price_and_an_interchangeable_one():
    result = compare(one_cause(), **QUICK)
    (twin,) = set(result.recommended.ruleset.columns) - {"alone"}
    other = "a1" if twin == "a0" else "a0"
    roles = column_roles(result.alternatives_to(result.recommended))
    assert (roles.needed, roles.interchangeable) == (["alone"], {twin: [other]})
    assert role_lines(roles) == ['All of them need "alone".', f'"{twin}" is interchangeable with "{other}".']
    assert set(result.alternatives(without=twin)[0].ruleset.columns) == {"alone", other}
    costly = result.alternatives_to(result.recommended.id, ["alone"])
    assert costly.solutions == [costly.substitute] and "alone" not in costly.substitute.ruleset.columns
    price = re.search(
        r"reaches (.+)% against (.+)%. That costs (.+) points, which is beyond", summary(costly, result.settings)[0]
    )
    assert float(price[2]) - float(price[1]) == pytest.approx(float(price[3]))
    assert result.alternatives(without=["a0", "a1", "alone", "noise0"]) == []
    assert robustness(result, costly.substitute, shares=[0, 0.2])[0].incomplete.mean[1] > 0.5
    with pytest.raises(InputError, match='"alone"'):
        result.alternatives(without=["alon"])


def test_a_column_in_other_units_or_words_stands_in():
    table = one_cause()
    table = table.assign(a1=np.exp(-table["a0"]).where(table.index % 50 > 0), side=np.where(table["a0"] > 0, "p", "q"))
    result = compare(table, "label", methods=["frontier"], trials=2, careful=False)
    offered = {frozenset(each.ruleset.columns) for each in (result.recommended, *result.alternatives())}
    assert offered >= {frozenset(("alone", name)) for name in ("a0", "a1", "side")}


def test_the_contested_rows_are_those_on_which_predictions_differ(result, found):
    context, rulesets = result.context, [each.ruleset for each in found.solutions]
    rows = disagreement(result.recommended.ruleset, rulesets, context.problem)
    differs = np.array([each.predict(SAMPLE) != result.recommended.ruleset.predict(SAMPLE) for each in rulesets])
    differs[:, context.problem.row_numbers["test"]] = False
    assert sorted(rows.contested) == np.flatnonzero(differs.any(axis=0)).tolist()
    assert rows.dissent.tolist() == differs.sum(axis=0)[rows.contested].tolist() == sorted(rows.dissent, reverse=True)


@pytest.mark.parametrize(
    "options",
    [
        {"limits": Limits("class 1", max_flagged=0.3, max_rules=4)},
        {"costs": Costs("class 1", 5, 1)},
        {"positive": "class 1", "monotone": {"a1": "up", "c2": "up"}, "forbid": ["b0"], "methods": ["frontier"]},
        {"first": 'IF noise0 > 2 THEN "class 1"'},
    ],
)
def test_they_keep_the_limits_and_constraints(options):
    result = compare(SAMPLE, **QUICK | options)
    trees = [each for each in result.alternatives() if each.is_alternative]
    assert len(trees) >= 3
    for tree in trees:
        assert not any(result.context.problem.constraints.breaches(tree.ruleset))
        assert options.get("limits", Limits()).admit(tree.validation)


def test_the_codes_of_an_avoided_column_are_avoided_too(tmp_path):
    table = one_cause()
    table.loc[table["label"].eq("yes") & (table.index % 2 == 0), "alone"] = -99
    table.to_csv(tmp_path / "coded.csv", index=False)
    result = compare(read_table(tmp_path / "coded.csv", codes={"alone": [-99]}), **QUICK)
    best = result.alternatives(without=["alone"])[0]
    assert "alone" not in best.ruleset.columns and best.validation.balanced_accuracy > 0.7


def test_the_command_lists_and_pins_and_the_run_stays_sound(tmp_path, capsys):
    def run(*words):
        assert main(list(words)) == 0
        return capsys.readouterr()

    one_cause().to_csv(tmp_path / "table.csv", index=False)
    before = json.loads(run("compare", str(tmp_path / "table.csv"), "--methods", "cart", "--trials", "3", "--json").out)
    assert 'All of them need "alone".' in run("alternatives", before["run"]).out
    column = next(name for name in ("a0", "a1") if name in before["recommended"]["text"])
    asked = ("alternatives", before["run"], "--without", column)
    best = json.loads(run(*asked, "--json").out)["alternatives"][0]
    assert f"Expect it to get {best['estimate']['score']:.1%}" in run(*asked, "--pin", best["id"]).err
    store = Store()
    assert best["id"] in store.run(before["run"]).pins
    assert load_comparison(store, before["run"]).by_id[best["id"]].is_alternative
    assert json.loads(run("runs", "show", before["run"], "--json").out) == before
    check_run(store, before["run"])
