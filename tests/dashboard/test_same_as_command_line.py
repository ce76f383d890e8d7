"""The same request, made of the command line and of the dashboard, gets the same answer."""

import html
import io
import json

import pandas as pd
import pytest

from rulefront import compare, read_table
from rulefront.cli import main
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import copy_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from tests.dashboard.test_pages import labelled, opened, text

HEART = read_table("heart")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    # The test is the worker, so that it need not wait for one in the background.
    monkeypatch.setattr("rulefront.runs.queue._start_worker", lambda store, run_id: None)

    def run(line):
        # Not a change of folder: Streamlit finds its settings in the current one.
        words = (str(tmp_path / word) if word.endswith((".csv", ".json", ".txt")) else word for word in line.split())
        assert main(list(words)) == 0
        return capsys.readouterr()

    return run


def trained_in_dashboard(test_file=None):
    app = opened("train", data="sample:heart")
    for box in app.checkbox:
        box.set_value(box.key in ("train_cart", "train_one_r"))
    labelled(app.number_input, "Trials per method").set_value(4)
    labelled(app.slider, "Validation rows").set_value(30)
    labelled(app.slider, "Test rows").set_value(10)
    if test_file:
        app.file_uploader(key="test_file").set_value((test_file.name, test_file.read_bytes(), "text/csv"))
    labelled(app.button, "Start training").click().run()
    return work(Store(), Store().runs()[0].id, LocalExecutor(1))


COMPARE = "compare heart --methods cart,one_r --trials 4 --validation-share 0.3 --test-share 0.1 --workers 1 --json"


def test_figures_and_decisions(command, tmp_path):
    run = trained_in_dashboard()
    stored, printed = load_comparison(Store(), run.id), json.loads(command(COMPARE).out)["methods"]
    in_memory = compare(HEART, methods=["cart", "one_r"], trials=4, validation_share=0.3, test_share=0.1)
    assert printed == json.loads(json.dumps(stored.to_data())) == json.loads(json.dumps(in_memory.to_data()))
    assert [printed["cart"]["pick"][part]["rows"] for part in ("validation", "test")] == [243, 27]
    cards = text(opened("rules", run=run.id))
    for found in printed.values():
        assert f"{found['pick']['test']['balanced_accuracy']:.1%}" in cards

    new = HEART.X.head(60).mask(lambda rows: rows.index.to_series() % 7 == 0).rename(columns=str.upper)
    new.assign(case="x").iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    app = opened("explain", run=run.id)
    app.file_uploader[0].set_value(("new.csv", (tmp_path / "new.csv").read_bytes(), "text/csv")).run()
    for letter, pin in zip("AB", app.session_state["view"].pins, strict=True):
        command(f"export {run.id} {pin} --to json -o pin.json")
        decided = pd.read_csv(io.StringIO(command("predict pin.json new.csv").out))
        assert (len(decided), decided["prediction"].nunique()) == (60, 2)
        assert app.dataframe[0].value["row"].tolist() == decided["row"].tolist()
        for column in ("prediction", "rule", "reasons"):
            assert app.dataframe[0].value[f"{letter} {column}"].tolist() == decided[column].tolist()


def test_a_test_files_notices_are_told_and_kept(command, tmp_path):
    HEART.frame.head(40).assign(age=lambda rows: rows["age"] * 365).to_csv(tmp_path / "test.csv", index=False)
    run = trained_in_dashboard(tmp_path / "test.csv")
    printed = command(f"{COMPARE} --test-file test.csv")
    assert json.loads(printed.out)["methods"] == json.loads(command(f"runs show {run.id} --json").out)["methods"]
    fresh_tabs = [text(opened(page, run=run.id)) for page in ("train", "fronts")]
    for told in (printed.err, command(f"runs show {run.id}").err, *fresh_tabs):
        assert told.count("Test file: The numbers in") == 1


def test_further_pins_take_the_same_letters(command, tmp_path):
    store, typed = Store(), json.loads(command(COMPARE).out)["run"]
    clicked, history = copy_run(store, typed), []
    for age in range(50, 55):
        rules = f"IF age > {age} THEN present ELSE absent"
        (tmp_path / "own.txt").write_text(rules)
        history.append(json.loads(command(f"runs add {typed} own.txt --json").out)["id"])
        app = opened("workshop", run=clicked)
        labelled(app.text_area[0].set_value(rules).run().button, "Save and pin").click().run()
        assert store.run(clicked).pins == store.run(typed).pins
    # The two automatic picks gave way first, and then the oldest of the user's own.
    assert store.run(typed).pins == [history[n] for n in (2, 3, 4, 1)]


def test_the_monitor_page_shows_the_commands_alerts(command, tmp_path):
    run = json.loads(command("compare heart --methods cart --trials 3 --workers 1 --json").out)["run"]
    HEART.frame.assign(age=lambda rows: rows["age"] * 12).to_csv(tmp_path / "new.csv", index=False)
    command(f"export {run} --to text -o pin.txt")
    printed = json.loads(command("monitor pin.txt new.csv --json").out)
    app = opened("monitor", run=run)
    app.file_uploader[0].set_value(("new.csv", (tmp_path / "new.csv").read_bytes(), "text/csv")).run()
    assert app.dataframe[0].value["PSI"].tolist() == [column["psi"] for column in printed["columns"]]
    assert printed["columns"][0]["name"] == "age" and printed["alerts"][0] in html.unescape(text(app))
    assert f"{printed['score']['promised']:.1%} on the test rows" in text(app)
