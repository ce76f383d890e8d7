"""Choices belong to a table or to a run's view, are in the address, and are never lost in silence."""

import html
import io
import json
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

from rulefront import Costs, RuleSet, read_table
from rulefront.analysis.protocol import Repeats
from rulefront.dashboard.shell import layout
from rulefront.data.codes import with_codes
from rulefront.metrics.axes import Axes
from rulefront.metrics.limits import Limits
from rulefront.reading.sheet import InputFile
from rulefront.rules.constraints import Constraints
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import copy_run, pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, create_comparison
from tests.dashboard.test_pages import labelled, opened
from tests.dashboard.test_pages import text as escaped_text

HEART = read_table("heart")
WEIGHT = HEART.X.select_dtypes("number").columns[2]
KEYED = HEART.frame.assign(patient=[f"P-{1000 + row}" for row in range(270)]).to_csv(index=False).encode()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("view"))
    settings = Settings(methods=("cart", "one_r"), trials=12, careful=False)
    table = read_table(KEYED, HEART.target, name="heart.csv")
    return store, work(store, create_comparison(store, table, settings), LocalExecutor(1)).id


@pytest.fixture
def run(trained, monkeypatch):
    """A copy of its own for each test."""
    monkeypatch.setenv("RULEFRONT_HOME", str(trained[0].home))
    return copy_run(*trained)


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    monkeypatch.setattr("rulefront.dashboard.widgets.run_progress.launch", lambda store, run_id: None)


def text(app):
    return html.unescape(escaped_text(app))


def reloaded(app, page):
    return opened(page, **app.query_params)


def moved(app, page):
    return app.switch_page(f"pages/{page}.py").run()


def click(app, label):
    return labelled(app.button, label).click().run()


def started(app):
    assert "rf-error" not in text(click(app, "Start training"))
    return Store().runs()[0]


def saved(app, rules, name=None):
    moved(app, "workshop").text_area[0].set_value(rules).run()
    if name:
        labelled(app.text_input, "Name").set_value(name)
    return click(app, "Save and pin")


def rules_above(age):
    return f"IF age > {age} THEN present ELSE absent"


def names(run):
    return [solution.params.get("name") for solution in load_comparison(Store(), run).own]


def test_the_view_survives_a_reload_and_the_best_picks_follow_it(run):
    app, comparison = opened("fronts", run=run), load_comparison(Store(), run)
    labelled(app.selectbox, "Score").set_value("accuracy")
    labelled(app.selectbox, "Against").set_value("micro_crep")
    app.select_slider[0].set_value("5")
    labelled(app.pills, "Hide methods").set_value(["one_r"]).run()
    pick = comparison.pick("cart", Axes("accuracy", "micro_crep"), 5)
    assert pick not in comparison.best_picks()
    cards = text(click(reloaded(app, "rules"), "Pin the best automatic picks"))
    assert Store().run(run).pins == [pick.id]
    assert f"<b>{pick.test.accuracy:.1%}</b>" in cards and "test accuracy" in cards and "Hidden: 1R" in cards
    assert "Hidden" not in text(click(reloaded(app, "fronts"), "Clear the filters"))


def test_the_report_follows_the_view(run, monkeypatch):
    files = {}
    monkeypatch.setattr(layout, "download_as_typed", lambda label, content, name, **_: files.update({name: content}))
    opened("report", run=run, view=["score:accuracy", 'hidden:["cart"]', "alpha:2"])
    report = files["report.html"]()
    assert all(said in report for said in ("Recommended: 1R", "Hidden: CART. The picks use alpha 2.", "test accuracy"))


def test_a_macro_crep_limit_may_be_under_one(run):
    app = opened("fronts", run=run, view="against:macro_crep")
    labelled(app.number_input, "at most").set_value(0.75).run()
    sizes = [solution.train.macro_crep for solution in load_comparison(Store(), run).solutions]
    assert min(sizes) <= 0.75 < max(sizes)
    assert f"let {sum(size <= 0.75 for size in sizes)} of {len(sizes)}" in text(reloaded(app, "fronts"))


def test_the_groups_tab_leaves_the_filter_alone(run):
    app = opened("rules", run=run, view=["details:Groups", "min_recall:50"])
    labelled(app.selectbox, "Class of interest").set_value("absent").run()
    assert "Flagged as absent" in text(reloaded(app, "rules"))
    assert 'catch at least 50% of "present"' in text(moved(app, "fronts"))


def test_a_spoilt_address_gives_the_usual_choices(run):
    spoilt = ["score:x", "alpha:7", "hidden:{", "most_rules:nan", "min_recall:900", "details:x", "row:x", "reading:x"]
    for page in ("fronts", "rules", "explain"):
        assert text(opened(page, run=run, view=spoilt)) == text(opened(page, run=run))


def test_an_older_tab_never_overwrites_a_newer_draft(run):
    older, idle, newer = (opened("workshop", run=run) for _ in range(3))
    newer.text_area[0].set_value(rules_above(60)).run()
    assert idle.run().text_area[0].value == rules_above(60) and "changed in another tab" in text(idle)
    older.text_area[0].set_value(rules_above(40)).run()
    assert "not stored yet" in text(older) and Store().run(run).draft == rules_above(60)
    assert "not stored yet" not in text(click(older, "Keep this tab's"))
    assert newer.run().text_area[0].value == Store().run(run).draft == rules_above(40)
    assert click(newer, "Undo").text_area[0].value == Store().run(run).draft == rules_above(60)


def test_an_older_tab_never_overwrites_newer_notes(run):
    older, newer = (opened("report", run=run) for _ in range(2))
    newer.text_area[0].set_value("Newer").run()
    older.text_area[0].set_value("Older").run()
    assert click(older, "Take the other tab's").text_area[0].value == Store().run(run).notes == "Newer"


def test_a_saved_run_keeps_the_draft(run):
    store = Store()
    store.set_draft(run, "IF age > # unfinished")
    assert store.run(unpack_run(store, pack_run(store, run))).draft == "IF age > # unfinished"


def test_saving_keeps_the_pin_that_was_copied(run):
    comparison = load_comparison(Store(), run)
    original = comparison.recommended
    pins = [original.id, *[solution.id for solution in comparison.solutions if solution is not original][:3]]
    app = reloaded(click(opened("workshop", run=run, pin=pins), "Copy A"), "workshop")
    saved(app, rules_above(50))
    assert {original.id, load_comparison(Store(), run).own[0].id} <= set(Store().run(run).pins)


def test_saved_sets_keep_names_of_their_own_on_the_plot(run):
    saved(opened("workshop", run=run), rules_above(50), "Policy")
    click(opened("workshop", run=run), "Save and pin")
    assert names(run) == ["Policy"]
    app = opened("workshop", run=run)
    for age, name in ((51, "policy"), (52, None), (53, None)):
        saved(app, rules_above(age), name)
    assert names(run) == ["Policy", "policy (2)", None, "Your rules (2)"]
    traces = json.loads(opened("fronts", run=run).get("plotly_chart")[0].proto.spec)["data"]
    assert ["Policy", "policy (2)", "", "Your rules (2)"] in [trace.get("text") for trace in traces]


def test_a_saved_set_can_be_deleted(run):
    app = saved(saved(opened("workshop", run=run), rules_above(50), "First"), rules_above(55), "Second")
    click(moved(app, "workshop"), "Saved sets")
    labelled(app.button, "Saved sets").click()
    click(app, "Delete for good")
    store = Store()
    assert names(run) == ["Second"] and set(store.run(run).pins) <= set(load_comparison(store, run).by_id)
    assert names(unpack_run(store, pack_run(store, run))) == ["Second"]


def test_the_form_stays_on_a_rule_that_an_edit_moves(run):
    tree = next(s.ruleset for s in load_comparison(Store(), run).solutions if s.method == "cart" and len(s.ruleset) > 3)
    old = tree.rules[2].premises[0]
    lopsided = replace(
        tree.rules[2], premises=(*tree.rules[2].premises, *RuleSet.from_text(rules_above(1)).rules[0].premises)
    )
    Store().set_draft(run, replace(tree, rules=(*tree.rules[:2], lopsided, *tree.rules[3:])).to_text())
    app = opened("workshop", run=run, view="editor:In a form")
    labelled(app.selectbox, "Rule to edit").set_value(2).run()
    [field for field in app.number_input if field.value == 1][-1].set_value(7).run()
    edited = RuleSet.from_text(Store().run(run).draft)
    assert edited.kind == "list" and old in edited.rules[0].premises
    assert labelled(app.selectbox, "Rule to edit").value == 0 and 7 in [field.value for field in app.number_input]
    assert labelled(click(app, "Undo").selectbox, "Rule to edit").value == 2


def test_corrections_wait_while_another_sheet_or_target_is_chosen():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        HEART.frame.to_excel(book, sheet_name="Heart", index=False)
        read_table("zoo").frame.to_excel(book, sheet_name="Zoo", index=False)
    source = f"upload:{Store().add_upload('two.xlsx', content.getvalue())}"
    app = opened("data", data=source, read="sheet:Heart", kind="categorical:age", weight=WEIGHT)
    labelled(app.multiselect, "Keep out").set_value(["sex"]).run()
    labelled(app.selectbox, "Target").set_value("sex").run()
    assert 'predict "sex"' in text(app)
    labelled(app.selectbox, "Sheet").set_value("Zoo").run()
    assert "rf-error" not in text(app) and not labelled(app.button, "Next").disabled
    assert labelled(app.selectbox, "Target").value == read_table("zoo").target
    labelled(app.selectbox, "Sheet").set_value("Heart").run()
    labelled(app.selectbox, "Target").set_value(HEART.target).run()
    click(click(app, "Use another table"), "Back to the last table")
    table = Store().table(started(reloaded(app, "train")).id)
    assert (table.target, table.kinds["sex"], table.kinds["age"]) == (HEART.target, "ignored", "categorical")
    assert table.schema.only("weight") == WEIGHT


def test_the_goal_and_constraints_belong_to_their_table():
    app = opened("train", data="sample:heart", codes="age:29")
    app.radio[0].set_value("money").run()
    labelled(app.number_input, "Missing one costs").set_value(7)
    labelled(app.number_input, "Seed").set_value(3)
    labelled(app.multiselect, "only count towards").set_value(["age"]).run()
    heart = dict(app.query_params)
    click(moved(app, "data"), "Use another table").button(key="look_german").click().run()
    german = started(moved(app, "train")).settings
    assert (german.costs, bool(german.constraints), german.seed) == (None, False, 0)
    click(moved(app, "data"), "Use another table").button(key="look_heart").click().run()
    assert dict(app.query_params) == heart
    settings = started(reloaded(app, "train")).settings
    assert (settings.costs, settings.constraints.monotone, settings.seed) == (Costs("present", 7), {"age": "up"}, 3)


@pytest.mark.parametrize(("label", "cause"), [("Missing one costs", "above zero"), ("Trials per method", "trials")])
def test_a_refused_number_never_trains_with_the_old_one(label, cause):
    app = opened("train", data="sample:heart", goal="aim:money")
    labelled(app.number_input, label).set_value(0)
    assert cause in text(click(app, "Start training")).partition("rf-error")[2] and not Store().runs()


FIRST = Constraints({"age": "up"}, "IF age > 75 THEN present", ("sex", "age < 35"))


@pytest.mark.parametrize(
    "settings",
    [
        Settings.given(),
        Settings(methods=("cart", "frontier"), trials=7, costs=Costs("present", "0.5*age", 2), constraints=FIRST),
        Settings(limits=Limits("absent", min_recall=0.8, max_flagged=0.7, max_rules=4), test_share=0.33, careful=False),
        Settings(methods=("cart",), preset="paper", trials=15, positive="absent", params={"cart": {"max_depth": 3}}),
    ],
)
def test_an_opened_run_is_run_again_with_one_change(settings):
    store, (_, ignored, coded, weight, time) = Store(), [n for n in HEART.X if HEART.kinds[n] == "numeric"][:5]
    table = read_table(KEYED, HEART.target, name="heart.csv", ignore=[ignored])
    table = with_codes(table, {coded: [564]}).with_roles(time=time if settings.paper else None, weight=weight)
    test_file = InputFile(b"\n".join(KEYED.splitlines()[:41]), name="test.csv") if settings.costs else None
    first = store.run(create_comparison(store, table, settings, test_file=test_file))
    store.set_status(first.id, "stopped")
    app = click(opened("runs"), "Open")
    assert labelled(moved(app, "data").multiselect, "Keep out").value == [ignored]
    assert "These settings are the open run's" in text(moved(app, "train"))
    labelled(app.number_input, "Seed").set_value(9).run()
    assert "Changed since the open run: the seed." in text(app)
    second = started(reloaded(app, "train"))
    unsettled = partial(replace, lean=1.0, seed=0, methods=sorted(first.settings.methods))
    assert unsettled(second.settings) == unsettled(first.settings)
    assert (second.settings.seed, set(second.settings.methods)) == (9, set(settings.methods))
    before, after = store.table(first.id), store.table(second.id)
    assert (after.schema, after.notations) == (before.schema, before.notations) and after.frame.equals(before.frame)


def test_a_runs_table_can_be_corrected_without_its_file(run):
    app = opened("data", run=run)
    labelled(app.selectbox, "Target").set_value("sex").run()
    app.session_state["view"].kinds["age"] = "categorical"
    table = Store().table(started(moved(app, "train")).id)
    expected = read_table(KEYED, "sex", name="heart.csv", categorical=["age"])
    assert table.schema == expected.schema and table.frame.astype(str).equals(expected.frame.astype(str))


def test_a_stopped_benchmarks_downloads_say_that_they_are_partial(monkeypatch):
    store, files = Store(), {}
    run = create_benchmark(store, [HEART], Settings(methods=("one_r",), trials=1), Repeats(1, 2))
    work(store, run, LocalExecutor(1))
    monkeypatch.setattr(layout, "download", lambda label, content, name: files.update({name: content()}))
    opened("benchmark", benchmark=run)
    assert len(files) == 4 and not any("artial" in name + content for name, content in files.items())
    files.clear()
    store.set_step(run, HEART.name, "waiting", 1, 2)
    store.set_status(run, "stopped")
    opened("benchmark", benchmark=run)
    assert len(files) == 4 and all("partial" in name and "1 of 2 folds" in files[name] for name in files)


def test_the_benchmarks_form_survives_a_reload_and_a_refused_number_starts_nothing(monkeypatch):
    monkeypatch.setattr("rulefront.dashboard.benchmark.form.launch", lambda store, run_id: None)
    app = opened("benchmark")
    labelled(app.pills, "Methods").set_value(["one_r"])
    labelled(app.pills, "Samples").set_value(["zoo"])
    labelled(app.number_input, "Folds").set_value(1)
    assert "rf-error" in text(click(app, "Start the benchmark")) and not Store().runs()
    labelled(app.number_input, "Folds").set_value(3).run()
    click(reloaded(app, "benchmark"), "Start the benchmark")
    (run,) = Store().runs()
    assert (run.settings.methods, run.plan["folds"], [table.name for table in run.tables]) == (("one_r",), 3, ["zoo"])


def test_explain_finds_a_row_and_drops_its_true_class_after_an_edit(run):
    app, row = opened("explain", run=run), HEART.frame.iloc[17]
    for wanted in (" p-1017", ", ".join(str(row[name]) for name in HEART.X)):
        assert "Row 18 (patient P-1017)" in text(labelled(app.text_input, "Find a row").set_value(wanted).run())
    assert "No row has" in text(labelled(app.text_input, "Find a row").set_value("P-9").run())
    app = reloaded(app, "explain")
    assert f'Its true class is "{HEART.y[17]}"' in text(app)
    next(field for field in app.number_input if field.label.startswith("`")).set_value(-5).run()
    assert "Its true class" not in text(app) and "made-up case: row 18" in text(app)
    assert "Its true class" in text(click(app, "Undo the changes"))
