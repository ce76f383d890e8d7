"""Write down what the product gives, to show that a change moves no result: `python -m benchmarks.recording FOLDER`.

Run it before and after the change, and compare the folders with `diff -r`. It uses the public names alone, so an older
checkout on PYTHONPATH can be recorded too.
"""

import argparse
import io
import json
import os
import re
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import rulefront
from benchmarks.reference import load_table, xgb_50x3
from rulefront.cli import main as command_line

Records = Iterator[tuple[str, Any]]

# Parameters that reach the kinds of rule set which no method gives by default.
_VARIANTS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("covering", {"inverted": True, "supporting": 3, "unmatched": "box"}),
    ("covering", {"supporting": 2, "unmatched": "rule"}),
    ("abpt", {"evaluation": "probabilistic"}),
)
_COMMANDS = (
    "inspect german --json",
    "fit german --method ripper -o list.txt",
    "fit german --method scorecard --positive bad --costs 5,1 -o card.json",
    "fit german --method cart --set max_depth=2 -o tree.txt",
    "characteristic tree.txt german --floor 0.6 -o near.txt",
    *(
        f"{command} {rules} german {flags}"
        for rules in ("list.txt", "card.json", "near.txt")
        for command, flags in (
            ("score", "--groups housing"),
            ("score", "--json --positive bad --costs 5,1"),
            ("predict", ""),
            ("explain", "--row 2"),
            ("explain", "--row 5 --json"),
            ("suggest", "--rule 1"),
            ("diff list.txt", ""),
        )
    ),
    "compare heart --methods cart,fbt --trials 4 --json",
    "compare heart --methods cart,frontier --trials 4 --careful --max-rules 6",
    "benchmark heart --methods cart,c45 --trials 3 --seeds 1 --folds 2 --stability --json",
)


def fits() -> Records:
    for name in ("heart", "labor", "zoo", "german"):
        X, y = load_table(name)
        for number, (method, params) in enumerate([*((method, {}) for method in rulefront.METHODS), *_VARIANTS]):
            rules = rulefront.learner(method, **params).fit(X, y).ruleset_
            metrics = rulefront.evaluate(rules, X, y)
            found = {
                "metrics": metrics.to_data(),
                "decisions": [rules.predict(X).tolist(), rules.deciding_rules(X).tolist()],
                "probabilities": rules.predict_proba(X[:20]).tolist(),
                "flips": [rulefront.explain(rules, X.iloc[row], X).flip for row in (0, 7)],
            }
            for form in ("text", "json", "sql", "python", "pmml", "xlsx"):
                found[form] = _exported(rules, form, metrics)
            yield f"{name}-{number}-{method}", found


def weighted_fits() -> Records:
    """Uneven weights, no weights, and a table long enough for the methods that sample."""
    for name, class_weight in (("german", {"bad": 7, "good": 0.3}), ("labor", None), ("adult", "balanced")):
        X, y = load_table(name)
        for method in rulefront.METHODS:
            yield f"{name}-{method}", rulefront.learner(method, class_weight=class_weight).fit(X, y).ruleset_.to_json()


def comparisons() -> Records:
    heart, labor, zoo, german = (pd.concat(load_table(name), axis=1) for name in ("heart", "labor", "zoo", "german"))
    numbers = pd.concat([german.select_dtypes("number"), german["class"]], axis=1)
    model = xgb_50x3().fit(numbers.iloc[:, :-1], numbers["class"] == "good")
    compare = partial(rulefront.compare, trials=4)
    runs = {
        "every-method": partial(compare, heart, methods=rulefront.METHODS),
        "careful": partial(compare, labor, methods=rulefront.METHODS, careful=True),
        "classes": partial(compare, zoo, complexity="micro_crep", seed=3),
        "costs": partial(compare, german, costs=rulefront.Costs("bad", 5), ignore=["housing"], trials=13),
        "paper": partial(compare, german, preset="paper"),
        "sampled": partial(compare, german, sample_rows=200),
        "sampled-careful": partial(compare, german, sample_rows=200, careful=True),
        "test-rows": partial(compare, german[:700], test=german[700:], ensemble="random_forest"),
        "own-model": partial(compare, numbers, ensemble=model, methods=["cart", "fbt"]),
    }
    for name, run in runs.items():
        result = run()
        picks = result.picks()
        result = result.with_rules(picks[0].ruleset, "Typed")
        found = {
            "solutions": [solution.to_data() for solution in result.solutions],
            "fronts": {method: [s.id for s in result.front(method)] for method in result.settings.methods},
            "picks": [pick.id for pick in picks],
            "robustness": rulefront.robustness(result, picks[:2], shares=[0.2]),
        }
        yield name, found
        for start in range(0, len(picks), 4):
            yield f"{name}-report-{start}", _without_libraries(rulefront.report(result, picks[start : start + 4]))


def commands() -> Records:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["RULEFRONT_HOME"] = folder
        for number, command in enumerate(_COMMANDS):
            with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as told:
                status = command_line(command.split())
            notices = [line for line in told.getvalue().splitlines() if line.endswith(".")]
            answer = _sorted(json.loads(printed.getvalue() or "null")) if "--json" in command else printed.getvalue()
            yield str(number), re.sub("[0-9a-f]{24}", "RUN", f"{command}: {status}\n{answer}\n{notices}")


def _sorted(found: Any) -> str:
    return json.dumps(found, indent=1, sort_keys=True, default=vars)


def _exported(rules: Any, form: str, metrics: Any) -> list[str]:
    try:
        content = rulefront.export_rules(rules, form, metrics=metrics)
    except rulefront.InputError as error:
        content = str(error)
    if isinstance(content, bytes):
        workbook = zipfile.ZipFile(io.BytesIO(content))
        content = "\n".join(workbook.read(name).decode() for name in workbook.namelist() if name.startswith("xl/"))
    return content.splitlines()


def _without_libraries(page: str) -> str:
    """Plotly's own script, the date and the spacing are no results."""
    page = re.sub(r"(?s)<script>.*?</script>", lambda script: script[0] * (len(script[0]) < 10**6), page)
    return re.sub(r"\s+", " ", re.sub(r"\d{4}-\d\d-\d\d", "DATE", page)).replace("> <", "><").replace("><", ">\n<")


SECTIONS: dict[str, Callable[[], Records]] = {f.__name__: f for f in (fits, weighted_fits, comparisons, commands)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SECTIONS, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for section in arguments.only or SECTIONS:
        folder = arguments.folder.resolve() / section
        folder.mkdir(parents=True, exist_ok=True)
        for name, found in SECTIONS[section]():
            text = found if isinstance(found, str) else _sorted(found)
            (folder / f"{name}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
