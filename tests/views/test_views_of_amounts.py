"""What cards, plots and the report say of amounts is what scikit-learn and pandas find on the same rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from rulefront import compare
from rulefront.data.table import Table
from rulefront.export.report import report
from rulefront.views.amount_plots import Window
from rulefront.views.cards import card, cards_html
from rulefront.views.frames import rules_frame
from rulefront.views.headline import headline
from rulefront.views.predicted_plot import predicted_view
from rulefront.views.presenting import slides_html
from rulefront.views.spread_scale import SpreadScale
from tests.views.test_cards import words

LIST = "IF area > 2000 THEN 300,000 ELSE 150,000"
SUM = "SUM IF area > 2000 THEN ADD 100,000 IF zone = a THEN ADD -25,000 ALWAYS ADD 150,000 RANGE -1 TO +1"


@pytest.fixture(scope="module")
def result():
    random, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "area": random.uniform(400, 4000, rows).round(2),
            "zone": random.choice([*"abcdefg", "<i>h"], rows),
            "side": random.choice(["north", "south"], rows),
        }
    )
    table = Table.from_frame(
        frame.assign(price=(100 * frame["area"] * random.lognormal(0, 0.2, rows)).round()), ignore=["side"]
    )
    return compare(table, methods=["cart", "intrees"], trials=3)


def rows_of(result, part):
    return result.context.table.frame.iloc[result.context.problem.row_numbers[part]]


def html_of(result, *texts):
    return cards_html([card(result.context.own_solution(text)) for text in texts], result.settings)


def test_the_headline_gives_the_miss_and_the_ranges_on_held_out_rows(result):
    best, said = result.recommended, " ".join(headline(result))
    assert result.estimate.parts == ("validation", "test") and f"an R² of {result.estimate.score:.3f}" in said
    test = rows_of(result, "test")
    misses = [best.validation.mae, mean_absolute_error(test["price"], best.ruleset.predict(test))]
    miss = np.average(misses, weights=[best.validation.rows, len(test)])
    assert float(re.search(r"misses by ([\d,]+)", said)[1].replace(",", "")) == pytest.approx(miss, rel=0.005)
    assert 75 <= int(re.search(r"ranges hold (\d+)%", said)[1]) <= 85


def test_a_rules_figures_are_those_of_its_rows(result):
    solution, rows = result.context.own_solution(LIST), rows_of(result, "test")
    prices, line = rows.loc[rows["area"] > 2000, "price"], rules_frame(solution, "test").iloc[0]
    assert (line["amount"], line["rows decided"]) == (300_000, len(prices))
    assert line["mean absolute error"] == pytest.approx((prices - 300_000).abs().mean())
    assert line["within range"] == pytest.approx(prices.between(line["low"], line["high"]).mean())
    assert line["true 25% quantile"] == pytest.approx(prices.quantile(0.25), rel=0.01)
    said = words(cards_html([card(solution, "test", "A")], result.settings))
    assert f"→ 300,000 ({line['low']:,.0f} to {line['high']:,.0f})" in said
    assert f"Test {r2_score(rows['price'], solution.ruleset.predict(rows)):.3f}" in said


def test_cards_side_by_side_share_one_scale(result):
    html = html_of(result, LIST, "IF area > 3500 THEN 375,000 ELSE IF area > 2000 THEN 300,000 ELSE 150,000")
    high, low, higher, *again = map(float, re.findall(r'rf-given" style="left: ([\d.]+)%', html))
    assert again == [high, low] and (higher - high) / (high - low) == pytest.approx(0.5, abs=0.01)


def test_a_far_amount_on_few_rows_does_not_squash_the_boxes(result):
    html = html_of(result, f"IF area > 3995 THEN 90,000,000 ELSE {LIST}")
    high, low = map(float, re.findall(r'rf-given" style="left: ([\d.]+)%', html))
    assert "off the scale →" in html and high - low > 25


@pytest.mark.parametrize("ends", [(0.0012, 0.0019), (-3, 4), (1951, 2009), (42.0, 42.06), (6e4, 6e5), (1e8, 9e9)])
def test_every_scale_has_some_round_ticks_in_their_places(ends):
    scale = SpreadScale(*ends)
    assert 1 <= len(scale.ticks) <= 6
    for place, text in scale.ticks:
        assert scale.place(float(text.replace(",", ""))) == place and len(text.replace(",", "").strip("-0.")) <= 5


def test_a_sum_shows_what_each_rule_adds(result):
    html = html_of(result, SUM)
    assert re.findall(r"left: ([\d.]+)%; width: ([\d.]+)%", html) == [("50", "50.0"), ("37.5", "12.5")]
    assert all(text in words(html) for text in ("+100,000", "-25,000", "start from 150,000"))


def test_a_long_sum_folds_the_rules_that_move_it_least(result):
    terms = " ".join(f"IF area > {2000 + n} THEN ADD {(-1) ** n * n * 100}" for n in range(1, 12))
    shown = card(result.context.own_solution(f"SUM {terms} ALWAYS ADD 150,000 RANGE -1 TO +1"))
    assert [line.number for line in shown.folded_rules] == [1, 2, 3, 4]


def test_a_repeated_set_of_values_is_named_and_listed_once(result):
    zones = '{"<i>h", a, b, c, d}'
    solution = result.context.own_solution(f"IF zone IN {zones} THEN 200,000 IF zone NOT IN {zones} THEN 250,000")
    for html in (cards_html([card(solution, letter="A")], result.settings), slides_html(result, [solution])):
        said = words(html)
        assert "zone is in group A1" in said and "zone is not in group A1" in said and "<i>h" not in html
        assert said.count("Group A1 of zone: <i>h | a | b | c | d") == 1


def test_predicted_against_actual_samples_many_rows_and_keeps_an_extreme_one_at_the_edge(result, monkeypatch):
    context, solution = result.context, result.context.own_solution(LIST)
    rows = context.problem.parts["train"]
    truth = np.concatenate([[9e7], rows.amounts[1:]])
    monkeypatch.setattr(rows, "amounts", truth)
    figure, sentence, note = predicted_view(context, [solution], "train")
    *points, _diagonal, means = figure.data
    assert sum(len(trace.x) for trace in points) < len(rows) and "off the chart" in note
    assert figure.layout.yaxis.range[1] < 1e6 and figure.layout.xaxis.range == figure.layout.yaxis.range
    assert any("actual 90,000,000" in "".join(t.text) for t in points if t.marker.symbol == "triangle-up")
    given = solution.ruleset.predict(rows_of(result, "train"))
    assert list(means.y) == pytest.approx(pd.Series(truth).groupby(given).mean().tolist())
    assert f"off by {float(f'{mean_absolute_error(truth, given):.3g}'):,.0f} for A" in sentence


def test_a_window_has_room_for_amounts_that_are_all_alike():
    assert Window.around(np.full(9, 4.0)) == (2, 6) and Window.around(np.zeros(1)) == (-1, 1)


@pytest.mark.parametrize("score", ["r2", "mae"])
def test_the_report_speaks_of_amounts_only(result, score):
    pins = [result.recommended, *map(result.context.own_solution, (SUM, LIST, "ELSE 200,000"))]
    page = report(result, pins, chosen=replace(result.settings.axes, score=score))
    said = words(re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL))
    assert "Predicted against actual" in said and 'id="predicted"' in page and "True mean Mean given" in said
    assert not re.findall(r"(?i)\bclass(?:es)?\b|accuracy|macro|probabilit|\d\.\d{7}|\bnan\b", said)
