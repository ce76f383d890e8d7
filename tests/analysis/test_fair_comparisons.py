"""No set gets credit that it has not earned: for its wording, for guesses that it withholds, or for a tie."""

import json

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet, compare, difference, read_table, robustness, suggest
from rulefront.analysis.robustness import Curve, lead_by_chance
from rulefront.cli import main
from rulefront.metrics.axes import Axes
from rulefront.rules.text_writer import premises_text
from rulefront.views.robustness_tables import blanking_html, blanking_verdict
from rulefront.views.wording import difference_line

GERMAN = read_table("german")
FIRST = 'IF checking_status = "no checking" THEN good '
CONFLICTING = FIRST + "IF duration > 9 AND age > 19 THEN bad ELSE good"
NEAREST = FIRST + 'IF checking_status != "no checking" AND duration > 19 THEN bad ELSE good UNMATCHED BY NEAREST RULE'


@pytest.fixture(scope="module")
def result():
    return compare(GERMAN, methods=["cart"], trials=1)


def test_conflicting_rules_cost_what_their_order_does(result):
    typed, listed = map(result.context.own_solution, (CONFLICTING, CONFLICTING.replace("good IF", "good ELSE IF")))
    assert typed.train == listed.train and typed.train.reading_costs == [1, 3, 3]
    assert "Rules 1 and 2 disagree on" in " ".join(typed.notes)
    agreeing = result.context.own_solution(CONFLICTING.replace("bad ELSE good", "good ELSE bad"))
    assert agreeing.train.reading_costs == [1, 2, 3]


def test_the_score_command_agrees(tmp_path, capsys):
    (tmp_path / "rules.txt").write_text(CONFLICTING)
    assert main(["score", str(tmp_path / "rules.txt"), "german", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["micro_crep"] == pytest.approx(0.394 * 1 + 0.606 * 3)


def test_rows_left_undecided_earn_nothing(result):
    sets = [RuleSet.from_text(NEAREST), RuleSet.from_text(NEAREST + " ABSTAIN BELOW 1")]
    always, shy = robustness(result, sets, incomplete=False)
    test = GERMAN.frame.iloc[result.context.problem.row_numbers["test"]]
    given = sets[1].predict(test)
    assert shy.original == pytest.approx(
        (test[GERMAN.target] == given).groupby(test[GERMAN.target], observed=True).mean().mean()
    )
    assert shy.mixed.answered[0] == pytest.approx(np.mean(pd.notna(given))) and always.mixed.answered is None
    curves = {"shy": shy.mixed, "always": always.mixed}
    assert "always is still ahead" in blanking_verdict(curves, Axes(), 0)
    assert "Rows left undecided by shy count as errors" in blanking_verdict(curves, Axes(), 0)
    assert blanking_html(curves, Axes()).count("rows answered") == 1


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ([0.8, 0.7], "A and B cannot be told apart, and the best reaches 70.0%. With none blanked, A and B cannot"),
        ([0.7, 0.695], "A and B cannot be told apart, and the best reaches 70.0%. With none blanked, A is ahead"),
        (
            [0.80004, 0.6],
            "A is ahead, at 70.0%. With none blanked, A and B cannot be told apart, and the best reaches 80.0%",
        ),
        ([0.7, 0.6], "A is still ahead"),
    ],
)
def test_a_tie_is_no_lead(second, said):
    def curve(whole, blanked):
        return Curve([0.0, 0.3], [whole, blanked], [whole, blanked - 0.01], [whole, blanked + 0.01])

    assert said in blanking_verdict({"A": curve(0.8, 0.7), "B": curve(*second)}, Axes(), 0)


def test_a_lead_that_the_luck_of_the_rows_could_give_is_none(result):
    chance = lead_by_chance([result.recommended], "test", Axes())
    (good, _), (_, bad) = confusion = np.array(result.recommended.test.confusion)
    sizes = confusion.sum(axis=1)
    shares = np.array([good, bad]) / sizes
    assert chance == pytest.approx(1.96 * np.sqrt((shares * (1 - shares) / sizes).sum()) / 2, rel=0.1)

    def verdict(lead):
        curves = {name: Curve([0.0, 0.3], *[[0.7 + own] * 2] * 3) for name, own in (("A", lead), ("B", 0))}
        return blanking_verdict(curves, Axes(), chance)

    assert "cannot be told apart" in verdict(0.03) and "A is still ahead" in verdict(0.1)


def test_sets_that_decide_alike_have_no_interval():
    first, same = RuleSet.from_text(CONFLICTING), RuleSet.from_text(CONFLICTING.replace("good IF", "good ELSE IF"))
    found = difference(first, same, GERMAN.X, GERMAN.y)
    assert (found.change, found.low, found.high) == (0, 0, 0)
    assert difference_line(found, "A", "B", Axes()).endswith("from A to B. The two decide alike.")
    other = difference(first, RuleSet.from_text(CONFLICTING.replace("19", "20")), GERMAN.X, GERMAN.y)
    assert other.low < other.change < other.high


@pytest.mark.parametrize("values", [(False, True), ("no", "yes")])
@pytest.mark.parametrize("kept", [0, 1])
def test_a_suggestion_names_the_value_that_it_keeps(values, kept):
    X = pd.DataFrame({"age": 50, "owner": list(values) * 4})
    y = ["good" if value == values[kept] else "bad" for value in X["owner"]]
    (found,) = suggest(RuleSet.from_text("IF age > 40 THEN good ELSE bad"), 1, X, y)
    assert premises_text((found.condition,)).lower() == f'owner = "{values[kept]}"'.lower()
