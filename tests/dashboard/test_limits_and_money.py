"""Under a goal, every page says what was asked, and no set looks better for having broken it."""

import html
import json
import re
from dataclasses import replace

import pytest

from rulefront import Costs, Limits, compare, read_table
from rulefront.analysis.differences import difference_on
from rulefront.export.report import report
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.opening import open_with_rows
from rulefront.service.starting import create_comparison
from rulefront.views.alternatives import change_in_score
from rulefront.views.cards import card, cards_html
from rulefront.views.wording import difference_line
from tests.dashboard.test_pages import labelled, opened
from tests.dashboard.test_view_state import text

GERMAN = read_table("german")
WIDE = 'IF checking_status != "no checking" THEN bad ELSE good'


def trained(store, limits):
    settings = Settings(methods=("cart",), trials=4, careful=False, limits=limits)
    return work(store, create_comparison(store, GERMAN, settings), LocalExecutor(1))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A budget of 10%, with the recommended set pinned as A and one that flags most rows as B."""
    store = Store(tmp_path_factory.mktemp("budget"))
    run = trained(store, Limits("bad", max_flagged=0.1))
    wide = load_context(store, run.id).own_solution(WIDE, "Wide")
    save_own_rules(store, run.id, wide)
    pins = [load_comparison(store, run.id).recommended, wide]
    store.set_pins(run.id, [pin.id for pin in pins])
    return store, run, pins


@pytest.fixture
def budget(stored, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(stored[0].home))
    return stored[1].id


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]


def test_a_set_over_the_budget_is_marked_on_the_fronts_and_when_presented(budget):
    fronts = opened("fronts", run=budget)
    assert ["Wide<br>(outside the limits)"] in [trace.get("text") for trace in traces(fronts)]
    slides = text(opened("rules", run=budget, view="present:True"))
    assert all("flag at most 10% of rows" in page for page in (text(fronts), slides))
    assert ["does not keep the limits" in slide for slide in slides.split("<article")[1:]] == [False, True]


def test_a_lead_in_balanced_accuracy_comes_with_what_each_set_flags(budget, stored):
    store, run, pins = stored
    flagged = pins[1].to_data(positive="bad")["test"]["flagged"]
    paper = html.unescape(report(open_with_rows(store, run), pins))
    for page in (text(opened("rules", run=budget, view="part:test")), paper):
        assert "which ignores the limits, B is better" in page and f"B flags {flagged:.1%} of rows" in page


def test_the_cut_off_says_which_points_keep_the_budget(budget):
    app = opened("rules", run=budget, view="details:Cut-off")
    assert "this point keeps the run's limits" in text(app)
    slider = app.select_slider[0]
    assert "does not keep the run's limits" in text(slider.set_value(str(len(slider.options) - 1)).run())
    assert "the run's limits" not in text(labelled(app.selectbox, "Class of interest").set_value("good").run())


def test_all_measures_begin_with_the_runs_own(budget, stored):
    page = text(opened("rules", run=budget, view=["details:All measures", "part:test"]))
    caught = stored[2][1].to_data(positive="bad")["test"]["recall"]
    assert f"{caught:.1%}" in page.partition(">Share caught<")[2].partition("</tr>")[0]


def test_the_nearest_set_is_named_in_words_and_drawn():
    run = trained(Store(), Limits("bad", min_precision=0.99, min_recall=0.99)).id
    app, nearest = opened("fronts", run=run), load_comparison(Store(), run).nearest
    assert "Nearest comes a set by CART" in text(app)
    assert [point[0] for trace in traces(app) for point in trace["customdata"]] == [nearest.id]


def test_gaps_in_money_have_the_decimals_of_the_money():
    result = compare(GERMAN, methods=["cart"], trials=1, costs=Costs("bad", 500, 100))
    context, axes = result.context, result.settings.axes
    first, second = (context.own_solution(f"IF duration > {months} THEN bad ELSE good") for months in (12, 14))
    assert re.fullmatch(r"[+-]\d\.\d\d", change_in_score(second, first, axes))
    found = difference_on(first.ruleset, second.ruleset, context.problem.parts["train"], axes.costs)
    assert {len(decimals) for decimals in re.findall(r"\d\.(\d+)", difference_line(found, "A", "B", axes))} == {2}


def test_a_card_names_its_rows_and_calls_no_growth_a_simplification(stored):
    _, run, (_, wide) = stored

    def said(before, part="train"):
        return cards_html([card(replace(wide, rules_before_simplifying=before), part)], run.settings)

    assert "Simplified from 5 rules to 2" in said(5) and "Simplified" not in said(1)
    assert "Of the training rows" in said(2) and "Of the test rows" in said(2, "test")
