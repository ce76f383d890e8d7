import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from rulefront import RuleSet, evaluate, read_table
from rulefront.cli import main
from tests.bad_input import BAD_FILES

POLICY = 'if checking_status = "no checking" then good\nelse if duration <= 12 then good\nelse bad'


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.txt").write_text(POLICY)

    def run_command(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        return (json.loads(out) if "--json" in line and not status else out), err

    return run_command


def test_inspect(run):
    facts, _ = run("inspect german --json --categorical existing_credits --ignore age")
    columns = {column["name"]: column for column in facts["columns"]}
    assert (facts["rows"], facts["classes"]) == (1000, {"bad": 300, "good": 700})
    assert (columns["existing_credits"]["values"], columns["age"]["kind"]) == (["1", "2", "3", "4"], "ignored")
    assert columns["duration"]["mean"] == pytest.approx(20.903)
    assert "250 to 18,424" in run("inspect german")[0]


@pytest.mark.parametrize("name", ["rules.json", "rules.txt"])
def test_fit_score_and_predict_agree(run, name):
    printed, _ = run("fit heart --method cart --set max_depth=3 --set class_weight=none")
    run(f"fit heart --method cart --set max_depth=3 --set class_weight=None -o {name}")
    rules, table = RuleSet.load(name), read_table("heart")
    assert rules == RuleSet.from_text(printed) and max(rules.costs) == 3
    assert run(f"score {name} heart --json")[0] == evaluate(rules, table.X, table.y).to_data()
    decisions = pd.read_csv(io.StringIO(run(f"predict {name} heart")[0]))
    assert decisions[["prediction", "rule"]].to_dict("list") == {
        "prediction": list(rules.predict(table.X)),
        "rule": list(rules.deciding_rules(table.X)),
    }


def test_a_new_file_may_be_saved_and_spelled_another_way(run, tmp_path):
    (tmp_path / "new.csv").write_text("Applications\n\nDuration;CHECKING_STATUS\n24,5;No Checking\n6;<0\n;<0\n")
    lines = [line.split(",")[:3] for line in run("predict policy.txt new.csv")[0].splitlines()]
    assert lines == [["prediction", "rule", "row"], ["good", "1", "1"], ["good", "2", "2"], ["bad", "3", "3"]]
    assert "decides" in run("score policy.txt german")[0]


def test_compare_stores_a_run_that_can_be_listed_extended_and_deleted(run):
    result, _ = run("compare heart --methods cart --trials 5 --json")
    cart = result["methods"]["cart"]
    assert cart["pick"] in cart["front"] and {"params", "text", "train", "validation", "test"} <= set(cart["pick"])
    assert cart["pick"]["text"] in run(f"runs show {result['run'][:6]}")[0]
    extended, _ = run(f"runs resume {result['run']} --methods one_r --json")
    assert (extended["methods"]["cart"], list(extended["methods"])) == (cart, ["cart", "one_r"])
    run(f"runs rename {result['run']} mine")
    assert [(r["id"], r["name"], r["status"]) for r in run("runs --json")[0]] == [(result["run"], "mine", "finished")]
    run(f"runs delete {result['run']}")
    assert run("runs list --json")[0] == []


def test_benchmark(run):
    result, _ = run("benchmark heart zoo --methods cart,one_r --seeds 1 --folds 2 --trials 3 --categorical legs --json")
    assert len(result["results"]) == 8
    assert {"dataset", "method", "seed", "fold", "balanced_accuracy", "rules", "micro_crep"} <= set(
        result["results"][0]
    )
    assert run(f"runs show {result['run']} --format latex")[0].count("Average rank") == 3


@pytest.mark.parametrize("command", ["inspect", "fit --method cart", "compare"])
@pytest.mark.parametrize(("content", "cause"), BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(run, tmp_path, command, content, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    out, err = run(f"{command} bad.csv", status=2)
    assert cause in err and not out


@pytest.mark.parametrize(
    ("line", "rules", "cause"),
    [
        ("inspect german --target clas", "", 'Did you mean "class"'),
        ("inspect german --ignore agee", "", 'Did you mean "age"'),
        ("score policy.txt german --target clas", "", 'Did you mean "class"'),
        ("score policy.txt heart", "", 'no column "checking_status"'),
        ("score bad.txt german", "IF age > 30 THN good ELSE bad", "Line 1, column 13"),
        (
            "predict bad.txt german",
            "IF agee > 30 THEN good ELSE bad",
            'column 4: There is no column "agee". Did you mean "age"',
        ),
        ("score absent.txt german", "", '"absent.txt": No such file'),
        ("fit german --method crat", "", 'Did you mean "cart"'),
        ("fit german --method cart --set max_depth=-1", "", "max_depth must be"),
        ("fit german --method cart --set depth=1", "", 'Did you mean "max_depth"'),
        ("fit german --method cart -o rules.doc", "", ".json or .txt"),
        ("fit german --method cart --seed -1", "", "random_state must be"),
        ("runs delete 123", "", 'no run "123"'),
    ],
)
def test_a_slip_is_refused_with_its_cause(run, tmp_path, line, rules, cause):
    (tmp_path / "bad.txt").write_text(rules)
    assert cause in run(line, status=2)[1]


def test_a_value_or_class_that_the_table_lacks_is_pointed_out(run, tmp_path):
    (tmp_path / "typo.txt").write_text("IF housing = onw THEN goood ELSE bad")
    _, err = run("score typo.txt german")
    assert 'Did you mean "own"' in err and 'Did you mean "good"' in err


def test_as_a_program_it_ends_with_status_2_and_no_traceback(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "rulefront", "compare", "absent.csv"], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "absent.csv" in done.stderr and "Traceback" not in done.stderr


def test_help_loads_no_engine():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "rulefront", "compare", "-h"], capture_output=True)
    loaded = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "rulefront.cli.arguments" in loaded and not loaded & {"pandas", "sklearn", "numpy"}


def test_a_column_that_is_tested_only_for_gaps_may_differ_in_letter_case(run, tmp_path):
    (tmp_path / "gap.txt").write_text("IF income IS MISSING THEN bad ELSE good")
    (tmp_path / "new.csv").write_text("Age,Income\n30,5\n40,\n")
    assert pd.read_csv(io.StringIO(run("predict gap.txt new.csv")[0]))["prediction"].tolist() == ["good", "bad"]


def test_the_analysts_job(run, tmp_path):
    costs = "--positive bad --costs 5,1"
    result, _ = run(f"compare german --methods cart --trials 8 --ignore age {costs} --min-recall 0.86 --json")
    whole = run(f"runs show {result['run']} --json")[0]["methods"]["cart"]["front"]
    assert min(solution["validation"]["recall"] for solution in result["methods"]["cart"]["front"]) >= 0.86
    assert whole == result["methods"]["cart"]["front"]
    assert "Nearest comes cart-" in run(f"runs show {result['run']} --max-flagged 0.01")[1]
    (tmp_path / "pick.txt").write_text(result["methods"]["cart"]["pick"]["text"])
    own, _ = run(f"runs add {result['run']} policy.txt --name Current --json")
    scored, _ = run(f"score policy.txt german {costs} --groups age --json")
    assert scored["cost"] == pytest.approx(0.8 * own["train"]["cost"] + 0.2 * own["test"]["cost"])
    assert sum(group["rows"] for group in scored["groups"]) == 1000
    assert run(f"diff policy.txt pick.txt german {costs} --json")[0]["first"] == pytest.approx(scored["cost"])
    assert "change decision" in run("diff policy.txt pick.txt german")[0]
    assert run("explain policy.txt german --row 1 --json")[0]["flip"]["changes"] == {"duration": 13}
    assert "duration were 13 instead of 6" in run("explain policy.txt german --row 1")[0]
    assert (
        run("suggest policy.txt german --rule 3 --by gini --json")[0][0]["condition"]
        in run("suggest policy.txt german --rule 3 --by gini")[0]
    )
    assert run("export policy.txt --to sql --table loans")[0].count('"loans"') >= 1
    run(f"runs save {result['run']} -o saved.rulefront")
    run(f"report {run('runs open saved.rulefront')[0].strip()} --notes Recommended -o report.html")
    page = (tmp_path / "report.html").read_text()
    assert own["id"] in page and "Recommended" in page


def test_robustness_scores_picks_then_a_stored_run_with_own_rules(run):
    found, _ = run("robustness german --methods cart,abpt --trials 3 --shares 0.3 --characteristic --workers 1 --json")
    assert sorted(entry["name"] for entry in found["sets"]) == ["CART, characteristic", "abpt", "cart"]
    (cart,) = (entry for entry in found["sets"] if entry["name"] == "cart")
    stored = run(f"runs show {found['run']} --json")[0]["methods"]["cart"]["pick"]
    assert cart["original"] == stored["test"]["balanced_accuracy"] > cart["mixed"]["mean"][0]
    printed, _ = run(f"robustness --run {found['run']} --pins {stored['id']} --rules policy.txt")
    assert f"{cart['mixed']['mean'][0]:.1%}" in printed and "policy.txt" in printed and "abpt" not in printed
    narrowed, _ = run(f"robustness --run {found['run']} --methods abpt --shares 0.2 --json")
    assert [entry["name"] for entry in narrowed["sets"]] == ["abpt"]
    usual = "cart,frontier,abpt,abpt_characteristic,covering"
    assert "has no frontier" in run(f"robustness --run {found['run']} --methods {usual} --shares 0.2")[1]
    assert "has no" not in run(f"robustness --run {found['run']} --shares 0.2")[1]
    assert "has no ripper" in run(f"robustness --run {found['run']} --methods cart,ripper")[1]
    assert "either a table" in run("robustness", status=2)[1]


def test_characteristic_extends_a_tree_and_says_why_not_a_list(run):
    run("fit zoo --method cart -o tree.txt")
    run("characteristic tree.txt zoo --unmatched box --floor 0.5 -o long.json")
    made, zoo = RuleSet.load("long.json"), read_table("zoo")
    assert (made.nearest.by, made.nearest.floor) == ("box", 0.5) and any(rule.supporting for rule in made.rules)
    assert list(made.predict(zoo.X)) == list(RuleSet.load("tree.txt").predict(zoo.X))
    assert "decision list" in run("characteristic policy.txt german", status=2)[1]


def test_numbers_in_another_unit_are_pointed_out(run, tmp_path):
    (tmp_path / "rate.txt").write_text("IF rate > 30 THEN bad ELSE good")
    for rates, doubted in (("0.57\n0.19", True), ("57\n19", False), ("3\n19", False)):
        (tmp_path / "rates.csv").write_text(f"rate\n{rates}")
        assert ("Check their unit" in run("predict rate.txt rates.csv")[1]) == doubted


@pytest.mark.parametrize("method", ["rulefit", "scorecard"])
def test_explain_shows_the_sum(run, method):
    run(f"fit heart --method {method} -o sums.txt")
    found, printed = run("explain sums.txt heart --row 3 --json")[0], run("explain sums.txt heart --row 3")[0]
    if method == "rulefit":
        assert sum(term["adds"][0] for term in found["rules"]) == pytest.approx(found["totals"][0])
    assert " adds " in printed and "needs" in printed and f'The total decides "{found["prediction"]}"' in printed


def test_explain_and_diff_tell_of_undecided_rows(run, tmp_path):
    run("fit zoo --method cart --set max_depth=8 -o tree.txt")
    run("characteristic tree.txt zoo --floor 1 -o doubtful.txt")
    table = read_table("zoo")
    table.frame.assign(milk=None, feathers=None).to_csv(tmp_path / "gaps.csv", index=False)
    row = int(pd.read_csv(io.StringIO(run("predict doubtful.txt gaps.csv")[0]))["prediction"].isna().idxmax()) + 1
    assert run(f"explain doubtful.txt gaps.csv --row {row} --json")[0]["prediction"] is None
    assert "It is undecided" in run(f"explain doubtful.txt gaps.csv --row {row}")[0]
    assert "undecided" in run("diff tree.txt doubtful.txt gaps.csv")[1]


def test_identifiers_support_no_rule(run, tmp_path):
    frame = read_table("zoo").frame
    frame.insert(0, "animal_id", range(len(frame)))
    frame.sort_values("type").assign(animal_id=range(len(frame))).to_csv(tmp_path / "named.csv", index=False)
    run("fit named.csv --method cart --set max_depth=8 -o tree.txt")
    printed = run("characteristic tree.txt named.csv")[0]
    assert "SUPPORTED BY" in printed and "animal_id" not in printed
    assert "animal_id" not in run("suggest tree.txt named.csv --rule 1")[0]
