"""Constraints on the Train page and in the Workshop."""

from rulefront import Constraints, read_table
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.dashboard.test_pages import labelled, opened, text


def test_the_form_keeps_its_answers_in_the_address_and_names_slips(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(tmp_path))
    app = opened("train", data="sample:german", goal=["positive:bad", 'up:["age"]'])
    labelled(app.multiselect, "against it").set_value(["age"]).run()
    labelled(app.text_area, "come first").set_value("IF duration > 48 THEN bad ELSE good").run()
    assert "leave out the closing ELSE" in text(app)
    labelled(app.text_area, "come first").set_value("IF duration > 48 THEN bad").run()
    assert "A higher" in text(app)
    assert app.session_state["view"].goal == {
        "positive": "bad",
        "down": '["age"]',
        "first": "IF duration > 48 THEN bad",
    }


def test_the_workshop_shows_the_pair_that_breaks_a_direction(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEFRONT_HOME", str(tmp_path))
    store, constraints = Store(tmp_path), Constraints({"age": "down"})
    settings = Settings(methods=("scorecard",), trials=1, careful=False, positive="bad", constraints=constraints)
    app = opened("workshop", run=work(store, create_comparison(store, read_table("german"), settings)).id)
    app.text_area[0].set_value("IF age > 50 AND housing = rent THEN bad ELSE good").run()
    assert app.dataframe[0].value.to_numpy().tolist() == [
        ["Decision", "good", "bad"],
        ["age", "50", "51"],
        ["housing", "rent", "rent"],
    ]
    app.text_area[0].set_value("IF age <= 50 AND housing = rent THEN bad ELSE good").run()
    assert "for any row at all" in text(app)
