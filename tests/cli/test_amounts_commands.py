"""Each command on a target of amounts."""

import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from rulefront import RuleSet, read_table
from rulefront.cli import main
from rulefront.learners.registry import REGRESSOR_NAMES
from tests.dashboard.test_pages import opened, text

TABLE = read_table("concrete")
TYPED = "IF age > 28 THEN 48\nELSE IF cement > 350 THEN 42\nELSE 25"
OF_CLASSES = re.compile(r"(?i)class|accuracy|probabilit|points|\.\d{8}|\bnan\b|(?-i:\bNone\b)")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """What a command prints is checked for the words of classes, and for unrounded numbers."""
    monkeypatch.chdir(tmp_path)
    Path("typed.txt").write_text(TYPED)

    def run_command(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        if "--json" in line and not status:
            return json.loads(out)
        assert status or not OF_CLASSES.findall(out)
        return out + err

    return run_command


def test_inspect_says_what_the_target_holds_and_task_overrules_it(run):
    assert "holds amounts: 2.33 to 82.6, mean 35.82" in run("inspect concrete")
    grades = "inspect german --target installment_commitment --json"
    assert [run(grades + flag)["task"] for flag in ("", " --task regression")] == ["classification", "regression"]
    assert "limit is 100 classes" in run("inspect concrete --task classification", 2)


def test_methods_lists_the_forms_for_amounts(capsys):
    assert main(["methods"]) == 0
    listed = capsys.readouterr().out.split("For a target of amounts")[1]
    assert re.findall(r"^(\w+): ", listed, re.MULTILINE) == list(REGRESSOR_NAMES)


@pytest.mark.parametrize("method", REGRESSOR_NAMES)
def test_fit_score_predict_and_explain_agree(run, method):
    told = run(f"fit concrete --method {method} -o rules.txt")
    rules = RuleSet.load("rules.txt")
    given, scored = rules.predict(TABLE.X), run("score rules.txt concrete --json")
    assert (scored["r2"], scored["mae"]) == pytest.approx(
        (r2_score(TABLE.y, given), mean_absolute_error(TABLE.y, given))
    )
    assert f"R² {scored['r2']:.3f}" in told and f"R² {scored['r2']:.3f}" in run("score rules.txt concrete --groups age")
    run("predict rules.txt concrete -o out.csv")
    answers = ["prediction", "rule", "row", "low", "high", "reasons"]
    written, records = pd.read_csv("out.csv"), run("predict rules.txt concrete --json")
    assert list(written)[:6] == answers and written[answers].equals(
        pd.DataFrame(records)[answers].astype(written[answers].dtypes)
    )
    assert written["prediction"].tolist() == given.tolist()
    explained = run("explain rules.txt concrete --row 9 --json")
    assert all(explained[name] == records[8][name] for name in ("prediction", "rule", "low", "high"))
    assert f"gives {given[8]:g}." in run("explain rules.txt concrete --row 9")


def test_typed_bare_numbers_are_amounts_against_a_continuous_target(run, capsys):
    given = RuleSet.from_text(TYPED).predict(TABLE.X).astype(float)
    assert run("score typed.txt concrete --json")["r2"] == pytest.approx(r2_score(TABLE.y, given))
    assert "state no ranges" in run("score typed.txt concrete")
    assert "low" in run("predict typed.txt concrete --task regression --json")[0]
    assert (
        'functionName="regression"'
        in run("export typed.txt --to pmml --task regression -o t.pmml") + Path("t.pmml").read_text()
    )
    Path("grades.txt").write_text("IF DURATION > 20 THEN 4 ELSE 2")
    grades = "score grades.txt german --target installment_commitment --json"
    assert "accuracy" in run(grades) and "r2" in run(f"{grades} --task regression")


def test_diff_and_suggest(run):
    run("fit concrete --method cart -o cart.json")
    found, scores = run("diff typed.txt cart.json concrete --json"), []
    for name in ("typed.txt", "cart.json"):
        scores.append(run(f"score {name} concrete --json")["r2"])
    assert (found["measure"], found["first"], found["second"]) == ("r2", *map(pytest.approx, scores))
    assert f"R² goes from {scores[0]:.3f} to {scores[1]:.3f}" in run("diff typed.txt cart.json concrete")
    best = run("suggest typed.txt concrete --rule 3 --json")[0]
    assert best["error_after"] < best["error_before"]
    assert run("suggest typed.txt concrete --rule 3").splitlines()[1].endswith(best["condition"])


def test_the_true_amounts_are_found_by_name_and_read_as_in_training(run):
    """Alone, 1.234 in a file of commas would be a little over one."""

    def save(name, rows, separator):
        prices = (TABLE.y[rows] * 100).round().map("{:,.0f} €".format).str.replace(",", ".")
        frame = pd.concat([prices.rename("price"), TABLE.X[rows].round().astype(int)], axis=1)
        frame.assign(price=prices.str.replace(" ", ",50 " if separator == ";" else " ")).to_csv(
            name, sep=separator, index=False
        )

    save("old.csv", TABLE.y > 0, ";")
    save("new.csv", new := TABLE.y > 10, ",")
    run("fit old.csv --target price --method cart -o rules.json")
    error = mean_absolute_error((TABLE.y[new] * 100).round(), RuleSet.load("rules.json").predict(TABLE.X[new].round()))
    assert run("score rules.json new.csv --json")["mae"] == pytest.approx(error)
    assert run("monitor rules.json new.csv --json")["score"]["mae"]["now"] == pytest.approx(error)
    assert 'learned the amounts of "price"' in run("score rules.json concrete")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("characteristic typed.txt concrete", "describe a class"),
        ("benchmark concrete", "this target holds amounts"),
        ("fit concrete --method ripper", "no form for amounts"),
        ("fit concrete --method cart --positive 3 --costs 1,2", "Costs are for a target of classes"),
        ("fit german --method cart --task regression", "cannot be numeric"),
        ("compare concrete --min-recall 0.5", "For amounts, the rules aim at the least error"),
        ("score typed.txt concrete --positive 48", "For amounts, the rules aim at the least error"),
        ("diff typed.txt typed.txt concrete --positive 48", "For amounts, the rules aim at the least error"),
        ("score ranged.txt german", 'no row has a number in the target "class"'),
        ("score ranged.txt concrete --task classification", "These rules give amounts"),
        ("diff ranged.txt words.txt concrete", "which is no number"),
    ],
)
def test_what_does_not_apply_says_why(run, line, cause):
    Path("ranged.txt").write_text("IF age > 28 THEN 48 (30 to 60) ELSE 25")
    Path("words.txt").write_text("IF age > 28 THEN strong ELSE weak")
    assert cause in run(line, 2)


def test_a_run_from_compare_to_monitoring(run):
    result = run("compare concrete --trials 2 --no-careful --workers 1 --monotone age:up --max-rules 12 --json")
    identity, best = result["run"], RuleSet.from_text(result["recommended"]["text"])
    assert set(result["methods"]) == set(REGRESSOR_NAMES) and len(best) <= 12
    assert (best.predict(TABLE.X.assign(age=TABLE.X["age"] * 3)) >= best.predict(TABLE.X)).all()
    assert f"Expect an R² of {result['estimate']['score']:.3f}" in run(f"runs show {identity}")
    assert "48 (" in run(f"runs add {identity} typed.txt --name Mine")
    assert "R²" in run(f"alternatives {identity}") and run(f"alternatives {identity} --json")["score"] == "r2"
    assert "R² on" in run(f"robustness --run {identity} --methods cart --shares 0,0.3")
    assert "least error" in run(f"report {identity} --positive 3", 2)
    run(f"report {identity} -o report.html")
    assert "R²" in Path("report.html").read_text()
    run(f"export {identity} cart --to xlsx -o rules.xlsx")
    assert pd.read_excel("rules.xlsx", engine="calamine")["Amount"].notna().all()

    TABLE.frame.assign(**{TABLE.target: TABLE.y + 12})[TABLE.X["age"] > 20].to_csv("new.csv", index=False)
    run(f"export {identity} --to text -o pin.txt")
    found = run("monitor pin.txt new.csv --json")
    assert found["mean_amount"]["alert"] and found["score"]["bias"]["alert"] and found["score"]["basis"] == "test"
    app = opened("monitor", run=identity)
    app.file_uploader[0].set_value(("new.csv", Path("new.csv").read_bytes(), "text/csv")).run()
    printed, page = run("monitor pin.txt new.csv"), html.unescape(text(app))
    assert all(alert in printed and alert in page for alert in found["alerts"])
    assert app.dataframe[-1].value["Now"].tolist() == [100 * share["now"] for share in found["rules"]]


def test_robustness_of_a_table_takes_the_methods_for_amounts(run):
    found = run("robustness concrete --trials 1 --no-careful --workers 1 --shares 0,0.3 --json")
    assert (found["score"], {each["name"] for each in found["sets"]}) == ("r2", set(REGRESSOR_NAMES))


def test_one_row_has_no_r2(run):
    TABLE.frame[:1].to_csv("one.csv", index=False)
    Path("other.txt").write_text("IF age > 5 THEN 60 ELSE 20")
    assert "R² n/a" in run("score typed.txt one.csv --task regression")
    assert run("score typed.txt one.csv --task regression --json")["r2"] is None
    assert "R² is n/a" in run("diff typed.txt other.txt one.csv --task regression")
    assert run("diff typed.txt other.txt one.csv --task regression --json")["change"] is None


def test_an_extreme_amount_is_named_and_leaves_the_other_rules_figures_alone(run):
    frame = TABLE.frame.copy()
    frame.loc[frame["age"].idxmax(), TABLE.target] = 1e12
    frame.to_csv("slip.csv", index=False)
    Path("other.txt").write_text("IF age > 5 THEN 60 ELSE 20")
    mean = TABLE.y[(frame["age"] <= 28) & (frame["cement"] > 350)].mean()
    assert f" {mean:.1f} " in run("score typed.txt slip.csv")
    assert "Correct any slips" in run("diff typed.txt other.txt slip.csv")


def test_groups_go_by_weight(run):
    frame = TABLE.frame.assign(cases=TABLE.frame.index % 5, plant=["north", "south"] * (len(TABLE.frame) // 2))
    frame.to_csv("weighted.csv", index=False)
    found = run(f"score typed.txt weighted.csv --target {TABLE.target} --weight cases --groups plant --json")
    north = frame[::2]
    given = RuleSet.from_text(TYPED).as_amounts().predict(north)
    expected = mean_absolute_error(north[TABLE.target], given, sample_weight=north["cases"])
    assert found["groups"][0]["mae"] == pytest.approx(expected)


def test_a_rule_and_a_group_without_weight_have_no_figures(run):
    old = TABLE.frame["age"] > 28
    TABLE.frame.assign(cases=1 * ~old, old=old).to_csv("weighted.csv", index=False)
    line = f"score typed.txt weighted.csv --target {TABLE.target} --weight cases --groups old"
    found = run(f"{line} --json")
    assert found["rule_means"][0] is None and [group["mae"] is None for group in found["groups"]] == [False, True]
    assert "n/a" in run(line)


def test_task_regression_brings_its_own_methods(run):
    TABLE.frame[:80].assign(grade=TABLE.y[:80] // 15).drop(columns=TABLE.target).to_csv("grades.csv", index=False)
    found = run("compare grades.csv --task regression --trials 1 --no-careful --json")
    assert sorted(found["methods"]) == sorted(REGRESSOR_NAMES)
