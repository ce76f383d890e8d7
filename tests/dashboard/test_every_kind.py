"""The pages with each method's kind of rule set pinned."""

import pytest

from rulefront import METHODS, RuleSet
from rulefront.data.table import Table
from rulefront.learners.registry import STUDY_METHODS
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.dashboard.test_pages import labelled, opened, text
from tests.tables import mixed_table

KINDS = ("intrees", "defrag", "rulefit", "scorecard", "abpt", "abpt_characteristic", "covering", "cart")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store, (X, y) = Store(tmp_path_factory.mktemp("kinds")), mixed_table(noise=0.1)
    params = {
        "covering": {"inverted": True, "supporting": 3, "unmatched": "box"},
        "abpt": {"evaluation": "probabilistic"},
    }
    settings = Settings(methods=KINDS, trials=3, params=params)
    return store, work(store, create_comparison(store, Table.from_frame(X.assign(label=y)), settings)).id


@pytest.fixture
def run(stored, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(stored[0].home))
    return stored[1]


def longest(run, method):
    return max(load_comparison(Store(), run).by_method[method], key=lambda solution: solution.train.conditions)


@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize(
    ("page", "view", "charts"),
    [
        ("robustness", "robustness:Missing values", (1, 1)),
        ("robustness", "robustness:Decision regions", (4, 4)),
        ("robustness", "robustness:Coverage space", (4, 4)),
        ("rules", "details:Differences", (1, 1)),
        ("rules", "details:Overlap", (1, 1)),
        ("rules", "details:All measures", (0, 0)),
        ("explain", [], (0, 0)),
    ],
)
def test_every_view_takes_every_kind(run, half, page, view, charts):
    methods = (KINDS[:4], KINDS[4:])[half]
    app = opened(page, view=view, run=run, pin=[longest(run, method).id for method in methods])
    assert "rf-error" not in text(app) and len(app.get("plotly_chart")) == charts[half]


@pytest.mark.parametrize("methods", [KINDS[:4], KINDS[4:]])
def test_every_kind_is_learned_again_with_gaps(run, methods):
    app = opened("robustness", run=run, pin=[longest(run, method).id for method in methods])
    mixed = text(app)
    incomplete = text(labelled(app.segmented_control, "Values are missing").set_value("incomplete").run())
    assert "rf-error" not in incomplete and "values blanked" in incomplete and incomplete != mixed


def test_the_abstention_curve_needs_a_set_that_can_abstain(run):
    plain, nearest = (longest(run, method).id for method in ("cart", "covering"))
    assert "None of the pinned sets can abstain" in text(
        opened("robustness", view="robustness:Abstaining", run=run, pin=plain)
    )
    assert opened("robustness", view="robustness:Abstaining", run=run, pin=[plain, nearest]).get("plotly_chart")


def test_a_set_that_cannot_be_made_characteristic_says_why(run):
    app = opened("rules", run=run, pin=longest(run, "rulefit").id)
    assert "adds up its rules" in text(labelled(app.button, "Make it characteristic").click().run())


def test_a_weight_is_edited_in_the_form(run):
    app = opened("workshop", run=run)
    app.text_area[0].set_value("SCORE high AGAINST low\nIF age > 50 THEN ADD 1.5\nALWAYS ADD -1")
    app.session_state["view"].looks["editor"] = "In a form"
    labelled(app.run().number_input, "eight").set_value(0.25)
    app.session_state["view"].looks["editor"] = "In a form"
    assert "rf-error" not in text(app.run())
    assert RuleSet.from_text(app.session_state[f"draft_{run}"].text).rules[0].weights == (0.25,)


@pytest.mark.parametrize(("preset", "methods"), [("The study's five", STUDY_METHODS), ("Everything", METHODS)])
def test_a_preset_ticks_its_methods(preset, methods):
    app = opened("train", data="sample:zoo")
    app.pills[0].set_value(preset).run()
    assert {box.key.removeprefix("train_").split("--")[0] for box in app.checkbox if box.value} == set(methods)
    assert labelled(app.checkbox, "CART").uncheck().run().pills[0].value is None


def test_twenty_solutions_on_one_spot_can_each_be_read(run):
    store = Store()
    context = load_context(store, run)
    twins = [context.own_solution(f"IF age > 50.{digits:02} THEN high\nELSE low") for digits in range(1, 21)]
    for twin in twins:
        save_own_rules(store, run, twin)
    app = opened("fronts", run=run)
    for twin in twins:
        assert f'data-solution="{twin.id}"' in text(
            labelled(app.selectbox, "Rule set to read").set_value(twin.id).run()
        )
    assert any("sets share this spot" in caption.value for caption in app.caption)
