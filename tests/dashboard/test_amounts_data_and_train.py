"""The Data, Train and Benchmark pages with a target of amounts."""

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBRegressor

from rulefront import read_table
from rulefront.reading.samples import SAMPLES
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from rulefront.views.target_overview import rows_by_band
from tests.dashboard.test_pages import labelled, opened, text
from tests.waiting import until


def ended():
    (run,) = until(lambda: [run for run in Store().runs() if not run.active])
    return run


def test_each_sample_holds_what_it_says():
    assert {name: read_table(name).task for name in SAMPLES} == {name: each.task for name, each in SAMPLES.items()}


@pytest.mark.parametrize("scale", [1e-4, 1, 250_000])
def test_the_bands_hold_the_rows_that_their_labels_say(scale):
    amounts = np.append(np.random.default_rng(0).lognormal(size=500) - 1, 1e6) * scale
    labels, rows = zip(*rows_by_band(amounts), strict=True)
    edges = [float(label.split()[-1].replace(",", "")) for label in labels[:-1]]
    assert list(rows) == pd.cut(amounts, [-np.inf, *edges, np.inf], right=False).value_counts().tolist()
    assert 4 <= len(rows) <= 11 and max(map(len, labels)) < 32


def test_a_continuous_target_is_said_to_be_one():
    page = text(opened("data", data="sample:concrete"))
    assert "is a continuous target" in page and "30 to 40" in page


def test_the_guess_is_overruled_either_way_and_the_address_keeps_that():
    app = opened("data", data="sample:zoo", target="legs")
    assert "will predict" in text(app)
    labelled(app.button_group, "It holds").set_value("regression").run()
    assert "will estimate" in text(app) and "will estimate" in text(opened("data", **app.query_params))
    assert "will predict" in text(labelled(app.selectbox, "Target").set_value("type").run())
    assert "will estimate" in text(opened("data", data="sample:heart", target="age"))
    assert "will predict" in text(opened("data", data="sample:heart", target="age", task="classification"))


@pytest.mark.parametrize(
    ("sample", "column", "wrong", "right"),
    [("german", "age", "regression", "classification"), ("concrete", "water", "classification", "regression")],
)
def test_a_wrong_choice_gives_a_message_and_loses_nothing(sample, column, wrong, right):
    app = opened("data", data=f"sample:{sample}", kind=f"ignored:{column}")
    assert "rf-error" in text(labelled(app.button_group, "It holds").set_value(wrong).run())
    assert "rf-error" not in text(labelled(app.button_group, "It holds").set_value(right).run())
    assert labelled(app.multiselect, "Keep out").value == [column]


def test_answers_for_classes_and_for_amounts_do_not_meet():
    of_classes = {
        "goal": ["aim:budget", 'up:["age"]', "first:IF age > 70 THEN present"],
        "train": ["cart:False", "scorecard:True", "paper:True", "complexity:balanced_crep", "frontier.overlap:False"],
    }
    app = opened("train", data="sample:heart", target="maximum_heart_rate_achieved", **of_classes)
    assert "rf-error" not in text(app) and not app.radio
    assert [box.value for box in app.checkbox] == [True] * 4 and [each.label for each in app.toggle] == [
        "Simplify the rules"
    ]
    labelled(app.multiselect, "only lower it").set_value(["age"])
    labelled(app.checkbox, "RuleFit").uncheck()
    assert "never raises the amount" in text(app.run())
    back = opened("train", **app.query_params | {"target": "class"})
    assert labelled(back.multiselect, "towards").value == ["age"] and not labelled(back.multiselect, "against").value
    assert labelled(back.checkbox, "Scorecard").value and not labelled(back.checkbox, "CART").value


def test_a_run_starts_with_the_choices_made_and_reopens_with_them():
    app = opened("train", data="sample:concrete", train=[f"amount_{name}:False" for name in ("intrees", "rulefit")])
    labelled(app.multiselect, "only raise").set_value(["age"])
    labelled(app.text_area, "Conditions").set_value("water > 200")
    for label, number in (("Trials per method", 3), ("Rules, at most", 6), ("Least rows per rule", 40)):
        labelled(app.number_input, label).set_value(number)
    labelled(app.button, "Start training").click().run()
    settings = (run := ended()).settings
    assert (settings.task, settings.methods, settings.limits.max_rules) == ("regression", ("cart", "frontier"), 6)
    assert (settings.constraints.monotone, settings.params) == ({"age": "up"}, {"cart": {"min_rows": 40}})
    again = opened("train", run=run.id)
    assert "These settings are the open run" in text(again)
    labelled(again.multiselect, "Methods to add").set_value(["intrees"])
    assert labelled(again.multiselect, "Methods to add").options == ["inTrees", "RuleFit"]
    labelled(again.button, "Go on training").click().run()
    assert load_comparison(Store(), ended().id).front("intrees")


def test_roles_codes_a_model_and_a_test_file_reach_the_run():
    frame = read_table("concrete").frame.sample(frac=1, random_state=0)
    model = XGBRegressor(n_estimators=5).fit(frame[["cement", "age"]], frame["compressive_strength"])
    frame = frame.assign(batch=np.arange(len(frame)) // 4, day=np.arange(len(frame)) // 20, share=[1, 2] * 515)
    source = f"upload:{Store().add_upload('mixes.csv', frame[:900].to_csv(index=False).encode())}"
    roles = {"group": "batch", "time": "day", "weight": "share"}
    query = {"data": source, "target": "compressive_strength", "codes": "fly_ash:0", **roles}
    assert "rf-error" not in text(opened("data", **query))
    app = opened("train", train=["amount_frontier:False", "amount_rulefit:False", "trials:2"], **query)
    app.file_uploader(key="model").set_value(("model.ubj", bytes(model.get_booster().save_raw()), "text/plain"))
    app.file_uploader(key="test_file").set_value(("test.csv", frame[900:].to_csv(index=False).encode(), "text/csv"))
    assert "rf-error" not in text(labelled(app.button, "Start training").click().run())
    comparison = load_comparison(Store(), (run := ended()).id)
    assert (comparison.ensemble.kind, comparison.failures, comparison.pick("intrees").test.rows) == (
        "own_model",
        {},
        130,
    )
    view = opened("data", run=run.id).session_state["view"]
    assert ({role: getattr(view, role) for role in roles}, view.codes) == (roles, {"fly_ash": (0,)})


def test_a_stored_table_keeps_a_task_that_was_not_the_guess():
    store, table = Store(), read_table("zoo", "legs", task="regression")
    run = work(store, create_comparison(store, table, Settings(methods=("cart",), trials=2)))
    app = opened("data", run=run.id)
    assert "will estimate" in text(app)
    assert "will predict" in text(labelled(app.button_group, "It holds").set_value("classification").run())
    assert "will estimate" in text(labelled(app.button_group, "It holds").set_value("regression").run())


def test_the_benchmark_offers_no_table_of_amounts():
    app = opened("benchmark", data="sample:concrete")
    assert "is left out" in text(app) and "Concrete strength" not in labelled(app.button_group, "Samples").options
    app.file_uploader[0].set_value([("more.csv", SAMPLES["concrete"].path.read_bytes(), "text/csv")])
    assert "more.csv: The benchmark" in text(app.run())
