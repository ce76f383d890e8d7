"""The pages that show a run's results, for a target of amounts."""

import json
import re

import pytest

from rulefront import read_table
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.dashboard.test_pages import labelled, opened, text
from tests.views.test_cards import words

TABS = {
    "Predicted against actual": "an amount is on average off by",
    "Differences": "R² goes from",
    "Alternatives": "in R²",
    "Groups": "True mean Mean given",
    "Rows behind a rule": "",
    "Overlap": "True mean",
    "Tree diagram": "",
    "All measures": "Within range",
    "Would it come back?": "Rule 1",
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("amounts"))
    return store, work(store, create_comparison(store, read_table("concrete"), Settings(trials=3))).id


@pytest.fixture
def query(stored, monkeypatch):
    """A sum, a list and two trees are pinned."""
    store, run = stored
    monkeypatch.setenv("RULEFRONT_HOME", str(store.home))
    comparison = load_comparison(store, run)
    return {"run": run, "pin": [comparison.pick(m).id for m in ("rulefit", "intrees", "cart", "frontier")]}


def read(app):
    """All that the page says, once it is known to say nothing that is only for classes."""
    assert "rf-error" not in text(app)
    said = " ".join([words(text(app)), *(caption.value for caption in app.caption)])
    assert not re.findall(r"\bclass(?:es)?\b|accuracy|macro|\d\.\d{7}|\bnan\b|None\b", said)
    return said


@pytest.mark.parametrize("tab", TABS)
def test_every_tab_of_the_rules_page_speaks_of_amounts(query, tab):
    app = opened("rules", view=f"details:{tab}", **query)
    assert [each.label for each in app.tabs] == list(TABS) and TABS[tab] in read(app)


@pytest.mark.parametrize("score", ["r2", "rmse", "mae", "fidelity"])
def test_up_is_better_under_every_score_and_the_table_agrees(query, score):
    app = opened("fronts", {"all_sets": True}, view=[f"score:{score}", "min_recall:50", "against:macro_crep"], **query)
    assert "Expect an R² of" in read(app) and labelled(app.selectbox, "Against").value == "rules"
    layout = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]
    bottom, top = layout["yaxis"]["range"]
    assert (top < bottom) == (score in ("rmse", "mae")) and "%" not in layout["yaxis"]["tickformat"]
    assert any(shape["type"] == "rect" for shape in layout.get("shapes", ())) == (score in ("r2", "rmse"))
    comparison, table = load_comparison(Store(), query["run"]), app.dataframe[0].value
    assert table["RMSE"].to_dict() == {each.id: each.validation.rmse for each in comparison.solutions}


def test_the_presenting_view_gives_the_miss_in_the_targets_units(query):
    assert read(opened("rules", view="present:True", **query)).count("should be off by about") == 4


def test_the_crep_page_works_out_a_sum_and_says_what_does_not_apply(query):
    said = words(text(opened("crep", **query)))
    assert "No total is known until" in said and "they do not apply to amounts" in said


def test_the_list_of_runs_names_the_target(query):
    assert "target compressive_strength" in read(opened("runs"))


@pytest.mark.parametrize(
    ("page", "view"), [("robustness", "robustness:Missing values"), ("rules", "details:Would it come back?")]
)
def test_a_set_that_tests_no_column_leaves_the_charts_of_columns_out(tmp_path, monkeypatch, page, view):
    monkeypatch.setenv("RULEFRONT_HOME", str(tmp_path))
    store, settings = Store(tmp_path), Settings(methods=["cart"], trials=1, params={"cart": {"min_rows": 900}})
    run = work(store, create_comparison(store, read_table("concrete"), settings)).id
    (only,) = load_comparison(store, run).solutions
    assert not only.ruleset.columns and "rf-error" not in text(opened(page, view=view, run=run, pin=[only.id]))
