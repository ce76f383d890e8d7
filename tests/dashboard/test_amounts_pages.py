"""Every page with a run of amounts, and the Workshop's edits of such rules."""

import html
import re

import pytest

from rulefront import RuleSet, read_table
from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell.navigation import PAGES
from rulefront.reading.samples import SAMPLES
from rulefront.rules.constraints import Constraints
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.dashboard.test_pages import labelled, opened, text

METHODS = ("cart", "intrees", "rulefit")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("amounts"))
    settings = Settings(methods=METHODS, trials=4, careful=False, constraints=Constraints({"cement": "up"}))
    run = work(store, create_comparison(store, read_table("concrete"), settings))
    comparison = load_comparison(store, run.id)
    return store, run.id, [comparison.front(method)[-1] for method in METHODS]


@pytest.fixture
def pins(stored):
    return stored[2]


@pytest.fixture
def ids(stored, pins, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(stored[0].home))
    stored[0].set_draft(stored[1], "")
    return {"run": stored[1], "pin": [pin.id for pin in pins]}


def words(app):
    assert "rf-error" not in text(app)
    said = [re.sub(r"(?s)<script.*?</script>|<[^>]*>", " ", text(app)), *(each.value for each in app.caption)]
    return " ".join(html.unescape(" ".join(said)).split())


def drafted(app, ids):
    """The form's tab is opened anew, since AppTest does not keep it."""
    app.session_state["view"].looks["editor"] = "In a form"
    assert not app.run().exception
    return RuleSet.from_text(app.session_state[f"draft_{ids['run']}"].text).as_amounts()


@pytest.mark.parametrize("page", PAGES)
def test_every_page_opens(ids, page):
    said = words(opened(page, **ids))
    assert said and not re.search(r"\d\.\d{9}", said)
    if page in ("data", "explain", "workshop", "robustness"):
        assert not re.search(r"(?i)\bclass|accura|probab", said)


@pytest.mark.parametrize(
    ("view", "shown"),
    [
        ("missing:incomplete", "learned again"),
        ("robustness:Decision regions", "colour of their true amount"),
        ("robustness:Coverage space", why_not("coverage", "regression")),
        ("robustness:Abstaining", why_not("abstention", "regression")),
    ],
)
def test_the_tabs_of_robustness(ids, view, shown):
    assert shown in words(opened("robustness", view=view, **ids))


def test_a_row_and_a_file_get_the_amounts_that_the_rules_give(ids, pins):
    app, frame = opened("explain", view="row:7", **ids), read_table("concrete").frame
    assert f"Its true amount is {frame['compressive_strength'][6]:g}." in words(app)
    for pin in pins:
        assert "such rows is {:g} to {:g}".format(*pin.ruleset.predict_range(frame)[6]) in words(app)
    app.file_uploader[0].set_value(("new.csv", SAMPLES["concrete"].path.read_bytes(), "text/csv")).run()
    assert app.dataframe[0].value["C prediction"].tolist() == pins[2].ruleset.predict(frame)[:1000].tolist()


def test_bare_numbers_are_amounts_and_can_be_given_their_means_in_the_same_click(ids):
    app = opened("workshop", **ids)
    app.text_area[0].set_value("IF age > 20 THEN 1 ELSE 2")
    assert "counted anew" in words(app.button(key="all_means").click().run())
    assert [round(rule.label, -1) for rule in drafted(app, ids).rules] == [40, 20]
    labelled(app.number_input, "Its amount").set_value(55.5)
    assert drafted(app, ids).rules[0].label == 55.5
    labelled(app.number_input, "Its amount").set_value(1e200)
    assert drafted(app, ids).rules[0].label == 55.5
    app.button(key="one_mean").click()
    assert round(drafted(app, ids).rules[0].label, -1) == 40
    labelled(app.button, "Save and pin").click().run()
    assert [each.ruleset.task for each in load_comparison(Store(), ids["run"]).own] == ["regression"]


@pytest.mark.parametrize("place", range(len(METHODS)))
def test_each_kind_of_set_is_edited_in_the_form(ids, pins, place):
    app, size = opened("workshop", **ids), len(pins[place].ruleset)
    labelled(app.button, f"Copy {'ABC'[place]}").click()
    assert drafted(app, ids) == pins[place].ruleset
    labelled(app.selectbox, "Add a first rule").set_value("water")
    assert drafted(app, ids).rules[0].columns == ("water",)
    app.button(key="suggestion_0").click()
    longer = drafted(app, ids)
    labelled(app.button, "Remove rule").click()
    assert len(drafted(app, ids)) == len(longer) - 1 > size


def test_a_breach_shows_its_two_rows_and_a_class_is_refused(ids):
    app = opened("workshop", **ids)
    assert "lowers the amount" in text(app.text_area[0].set_value("IF cement > 300 THEN 20 ELSE 40000").run())
    assert app.dataframe[0].value.iloc[0].tolist() == ["Decision", "40,000", "20"]
    app.text_area[0].set_value("IF cement > 300 THEN strong ELSE weak")
    assert "must give amounts" in text(app.button(key="all_means").click().run())
