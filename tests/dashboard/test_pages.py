"""Every page through Streamlit's AppTest. Clicks on charts and real rendering are in tests/browser."""

from contextlib import chdir
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest
from xgboost import XGBClassifier

from rulefront import RuleSet, read_table
from rulefront.analysis.protocol import Repeats
from rulefront.dashboard.shell.navigation import PAGES
from rulefront.data.table import Table
from rulefront.reading.samples import SAMPLES
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, create_comparison
from tests.tables import mixed_table
from tests.waiting import until

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("pages"))
    X, y = mixed_table(classes=3, noise=0.2)
    table, settings = (
        Table.from_frame(X.assign(label=y), ignore=["region"]),
        Settings(methods=("cart", "rulecosi"), trials=6),
    )
    run = work(store, create_comparison(store, table, settings))
    return store, {
        "run": run.id,
        "benchmark": work(store, create_benchmark(store, [table], settings, Repeats(1, 2))).id,
    }


@pytest.fixture
def ids(stored, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(stored[0].home))
    return stored[1]


def opened(page, state=(), **query):
    # Streamlit reads its settings once, from the working folder. Without them, later tests would meet a shared server.
    with chdir(APP.parent):
        st.get_option("server.address")
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params.update(query)
    for key, value in dict(state).items():
        app.session_state[key] = value
    return app.switch_page(f"pages/{page}.py").run()


def text(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style"))


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


@pytest.mark.parametrize("page", PAGES)
def test_a_fresh_start_leaves_no_page_blank(page):
    app = opened(page, run="gone")
    assert "<h1>" in text(app) and (app.button or page == "crep")


@pytest.mark.parametrize("page", PAGES)
def test_every_page_shows_a_finished_run_without_complaint(ids, page):
    assert "rf-error" not in text(opened(page, **ids))


@pytest.mark.parametrize(
    ("tab", "shown"),
    [
        ("Differences", "change decision"),
        ("Groups", "No rule tests"),
        ("All measures", "Fraction overlap"),
        ("Would it come back?", "Rule 1"),
    ],
)
def test_the_tabs_under_the_cards(ids, tab, shown):
    assert shown in text(opened("rules", view=f"details:{tab}", **ids))


def test_many_folded_rules_are_drawn_on_demand(ids, monkeypatch):
    monkeypatch.setattr("rulefront.views.card_records._MOST_OPEN_RULES", 1)
    whole = text(opened("rules", **ids))
    assert "rarer rules" in whole and "Switch on" not in whole
    monkeypatch.setattr("rulefront.dashboard.rules.side_by_side._MOST_FOLDED_COUNTS", 0)
    app = opened("rules", **ids)
    assert "Switch on" in text(app) and text(app).count("In full:") < whole.count("In full:")
    assert text(labelled(app.toggle, "List the folded rules").set_value(True).run()) == whole


def test_the_test_score_is_told_only_of_a_pinned_set(ids):
    app = opened("fronts", **ids)
    assert "recommended: expected score" in text(app) and "% test (" in text(app)
    unpinned = text(labelled(app.button, "Unpin all").click().run())
    assert "recommended: expected score" in unpinned and "% test (" not in unpinned
    assert "% test (" in text(app.button(key="toggle_pin").click().run())


def test_filters_that_let_nothing_through_leave_the_page_standing(ids):
    app = opened("fronts", **ids)
    for label in ("Least recall", "Least precision"):
        labelled(app.slider, label).set_value(100)
    assert "let 0 of" in text(app.run())


def test_editing_in_the_form_with_undo(ids):
    def rules():
        app.session_state["view"].looks["editor"] = "In a form"
        assert "rf-error" not in text(app.run())
        return RuleSet.from_text(app.session_state[f"draft_{ids['run']}"].text)

    app = opened("workshop", **ids)
    app.text_area[0].set_value("IF age > 50 THEN high ELSE IF colour = red THEN mid ELSE low")
    typed = rules()
    labelled(app.number_input, "Threshold").set_value(61.5)
    assert rules().rules[0].premises[0].value == 61.5
    labelled(app.button, "Down").click()
    assert [rule.label for rule in rules().rules] == ["mid", "high", "low"]
    app.button(key="suggestion_0").click()
    assert len(rules().rules[1].premises) == 2
    for _ in range(3):
        labelled(app.button, "Undo").click()
        undone = rules()
    assert undone == typed == RuleSet.from_text(opened("workshop", **ids).text_area[0].value)


def test_a_new_file_is_decided_or_its_missing_column_named(ids):
    app, (new, _) = opened("explain", **ids), mixed_table(seed=3, rows=20)
    app.file_uploader[0].set_value(("new.csv", new[new.columns[::-1]].to_csv(index=False).encode(), "text/csv")).run()
    first = load_comparison(Store(), ids["run"]).by_id[app.session_state["view"].pins[0]].ruleset
    assert app.dataframe[0].value["A prediction"].tolist() == first.predict(new).tolist()
    app.file_uploader[0].set_value(
        ("short.csv", new.drop(columns=first.columns[0]).to_csv(index=False).encode(), "text/csv")
    )
    assert f"{first.columns[0]}&#34;, which the file does not have" in text(app.run())


def test_an_uploaded_model_and_test_file_are_used_and_a_pickle_is_refused():
    table = read_table("heart")
    model = XGBClassifier(n_estimators=5).fit(table.X.select_dtypes("number"), table.y == "present")
    app = opened("train", data="sample:heart")
    app.file_uploader(key="model").set_value(("model.pkl", b"\x80\x04\x95 pickled", "application/octet-stream")).run()
    assert "may have been trained on" in text(app)
    assert "ickle" in text(labelled(app.button, "Start training").click().run()) and not Store().runs()
    app.file_uploader(key="model").set_value(
        ("model.ubj", bytes(model.get_booster().save_raw()), "application/octet-stream")
    )
    test_rows = b"\n".join(SAMPLES["heart"].path.read_bytes().splitlines()[:41])
    app.file_uploader(key="test_file").set_value(("test.csv", test_rows, "text/csv"))
    labelled(app.number_input, "Trials per method").set_value(2)
    labelled(app.button, "Start training").click().run()
    (run,) = until(lambda: [run for run in Store().runs() if not run.active])
    comparison = load_comparison(Store(), run.id)
    assert (comparison.ensemble.kind, comparison.failures, comparison.pick("fbt").test.rows) == ("own_model", {}, 40)


@pytest.mark.parametrize(("answer", "fixed"), [("", None), ("False", {"overlap": False})])
def test_frontier_can_be_held_to_trees(answer, fixed):
    app = opened("train", data="sample:heart")
    labelled(app.selectbox, "Overlapping rules").set_value(answer)
    labelled(app.number_input, "Trials per method").set_value(1)
    labelled(app.button, "Start training").click().run()
    (run,) = until(lambda: [run for run in Store().runs() if not run.active])
    assert load_comparison(Store(), run.id).settings.params.get("frontier") == fixed
