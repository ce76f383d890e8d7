"""The commands and their flags. They are apart from the commands' code so that help and usage errors load no engine."""

import argparse
from typing import Any

import rulefront
from rulefront.data.task import TASKS
from rulefront.learners.registry import DEFAULT_METHODS, METHODS, REGRESSOR_NAMES, STUDY_METHODS

_SAMPLES = "german, bank-marketing, heart, zoo, concrete"
_DATA = f"a table (CSV, Excel, Parquet, Stata, SPSS, SAS, ...) or a sample: {_SAMPLES}"
_FOR_AMOUNTS = f"; for amounts: {','.join(REGRESSOR_NAMES)}"
_RULES = "a file of rule text or JSON"
_ROBUSTNESS_METHODS = ("cart", "frontier", "abpt", "abpt_characteristic", "covering")
_DIALECTS = "sqlite, duckdb, postgres, mysql, sqlserver, bigquery, snowflake or spark"
_RUN = "a run's id, or its first characters"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rulefront", description="Train rule sets on a table, and compare them.")
    parser.add_argument("--version", action="version", version=f"rulefront {rulefront.__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    app = _command(commands, "app", "open the dashboard", json=False)
    app.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    app.add_argument("--address", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")

    inspect = _command(commands, "inspect", "show how a file is read")
    _table_flags(inspect)
    _role_flags(inspect)
    _command(commands, "methods", "list the methods and their parameters", json=False)
    _command(commands, "compile", "compile all kernels now, not on first use", json=False).set_defaults(
        starts_workers=True
    )

    fit = _command(commands, "fit", "learn one rule set from all rows")
    _table_flags(fit)
    _role_flags(fit, time=False)
    fit.add_argument("--method", required=True, metavar="M", help=", ".join(METHODS) + _FOR_AMOUNTS)
    fit.add_argument("--set", action="append", default=[], metavar="name=value", help="a parameter; see `methods`")
    _cost_flags(fit)
    fit.add_argument("--model", metavar="FILE", help="a trained model, for an approximator to explain")
    fit.add_argument("--seed", type=int, default=0, metavar="N")
    fit.add_argument("-o", "--output", metavar="FILE", help="save as .json or .txt")

    score = _applying(commands, "score", "measure a rule set on a table")
    _cost_flags(score)
    score.add_argument("--weight", metavar="COLUMN", help="how much each row counts")
    score.add_argument("--groups", metavar="COLUMN", help="also compare flag and error rates across its groups")
    predict = _applying(commands, "predict", "decide each row of a table, as CSV", target=False)
    _output_flag(predict)
    monitor = _applying(commands, "monitor", "show what has shifted since training", target=False)
    monitor.add_argument("--target", metavar="T", help="the true classes or amounts (default: as in training)")
    explain = _applying(commands, "explain", "follow one row through a rule set", target=False)
    explain.add_argument("--row", type=_positive, required=True, metavar="N", help="as in the `row` of predict")
    suggest = _applying(commands, "suggest", "rank next conditions for one rule")
    suggest.add_argument("--rule", type=_positive, required=True, metavar="N", help="counted from 1")
    suggest.add_argument("--by", choices=["gain", "gain_ratio", "gini", "chi_squared"], default="gain")
    diff = _applying(commands, "diff", "show what changes from one rule set to another", other=True)
    _cost_flags(diff)

    export = _command(commands, "export", "write a rule set for use elsewhere", json=False)
    export.add_argument("rules", metavar="RULES|RUN", help=f"{_RULES}; or {_RUN}")
    export.add_argument("chosen", nargs="?", metavar="SET", help="of the run: an id, a method or a pin (default: A)")
    export.add_argument("--to", required=True, choices=["text", "json", "sql", "python", "pmml", "xlsx"])
    export.add_argument("-o", "--output", metavar="PATH", help="a file, or a folder for one named after the set")
    for command in (predict, explain, export):
        command.add_argument(
            "--task", choices=TASKS, help="regression takes the bare numbers of typed rules as amounts"
        )
    sql = export.add_argument_group("SQL")
    sql.add_argument("--dialect", metavar="D", help=f"{_DIALECTS} (default: for both SQLite and DuckDB)")
    sql.add_argument("--table", default="data", metavar="[SCHEMA.]NAME", help="that it reads (default: %(default)s)")
    sql.add_argument(
        "--keep", type=_names, metavar="a,b", help="the columns to return beside the answer (default: all)"
    )
    report = _command(commands, "report", "write a run as one HTML page", json=False)
    report.add_argument("run", metavar="RUN", help=_RUN)
    report.add_argument("--pins", type=_names, metavar="a,b", help="solution ids (default: the run's pins or picks)")
    report.add_argument("--notes", metavar="TEXT", help="default: those saved with the run")
    report.add_argument("--positive", metavar="CLASS", help="the class of interest, for the limits")
    _limit_flags(report)
    _output_flag(report)

    compare = _command(commands, "compare", "search each method's front, as a stored run")
    _table_flags(compare)
    _comparison_flags(compare, DEFAULT_METHODS)
    _limit_flags(compare)

    others = _command(commands, "alternatives", "list the sets that are just as good as one of a run")
    others.add_argument("run", metavar="RUN", help=_RUN)
    others.add_argument("chosen", nargs="?", metavar="SET", help="an id, a method or a pin (default: the recommended)")
    others.add_argument("--without", type=_names, action="extend", default=[], metavar="a,b", help="columns to avoid")
    others.add_argument("--pin", metavar="ID", help="keep this one of them with the run, and pin it")

    robustness = _command(commands, "robustness", "score sets with values blanked")
    _table_flags(robustness, nargs="?")
    _comparison_flags(robustness, _ROBUSTNESS_METHODS)
    robustness.add_argument("--run", metavar="RUN", help="instead of DATA: a stored run, for its pins or --methods")
    robustness.add_argument("--pins", type=_names, metavar="a,b", help="solution ids (default: its pins or picks)")
    robustness.add_argument("--rules", action="append", default=[], metavar="RULES", help="also score this file")
    robustness.add_argument("--characteristic", action="store_true", help="also score each set made characteristic")
    robustness.add_argument("--rows", choices=["validation", "test"], default="test", help="default: %(default)s")
    robustness.add_argument("--shares", type=_shares, default="0,0.1,0.2,0.3,0.4,0.5", help="default: %(default)s")
    extend = _command(commands, "characteristic", "add spare conditions", json=False)
    extend.add_argument("rules", metavar="RULES", help=_RULES)
    _table_flags(extend)
    extend.add_argument("--supporting", type=int, default=5, metavar="N", help="at most, a rule (default: %(default)s)")
    extend.add_argument("--unmatched", choices=["rule", "box"], default="rule", help="the nearest of which decides")
    extend.add_argument("--floor", type=float, default=0.0, metavar="SHARE", help="abstain if no rule is met so far")
    extend.add_argument("--margin", type=float, default=0.0, metavar="SHARE", help="abstain on a smaller lead")
    extend.add_argument("-o", "--output", metavar="FILE", help="save as .json or .txt")

    benchmark = _command(commands, "benchmark", "repeat the comparison over seeds and folds")
    _table_flags(benchmark, nargs="+")
    _role_flags(benchmark, time=False)
    _search_flags(benchmark, STUDY_METHODS)
    benchmark.add_argument("--seeds", type=int, default=10, metavar="N", help="default: %(default)s")
    benchmark.add_argument("--folds", type=int, default=10, metavar="N", help="default: %(default)s")
    benchmark.add_argument("--stability", action="store_true", help="also measure stability: ten more fits a pick")
    _cluster_flag(benchmark)
    _report_flags(benchmark)

    runs = _command(commands, "runs", "list, show, resume, stop, rename or delete stored runs")
    actions = runs.add_subparsers(metavar="ACTION")
    _command(actions, "list", "list the runs, newest first (the default)", function="main")
    show = _command(actions, "show", "print a run's results", function="show")
    resume = _command(actions, "resume", "finish a run, or add methods or trials to a comparison", function="resume")
    stop = _command(actions, "stop", "stop a run, keeping what it has finished", json=False, function="stop")
    rename = _command(actions, "rename", "give a run another name", json=False, function="rename")
    delete = _command(actions, "delete", "delete a run, with its copy of the table", json=False, function="delete")
    add = _command(actions, "add", "measure your own rules on a run's rows, and pin them", function="add")
    save = _command(actions, "save", "write a run, with its table, as one file", json=False, function="save")
    load = _command(actions, "open", "add a saved run to this installation", json=False, function="open_file")
    for action in (show, resume, stop, rename, delete, add, save):
        action.add_argument("run", metavar="RUN", help=_RUN)
    add.add_argument("rules", metavar="RULES", help=_RULES)
    add.add_argument("--name", default="")
    save.add_argument("-o", "--output", required=True, metavar="FILE")
    save.add_argument("--all-columns", action="store_true", help="with the values of kept-out columns, such as keys")
    load.add_argument("file", metavar="FILE")
    show.add_argument("--positive", metavar="CLASS", help="the class of interest, for the limits")
    _limit_flags(show)
    rename.add_argument("name", metavar="NAME")
    resume.add_argument("--methods", type=_names, default=(), metavar="a,b", help="methods to add")
    resume.add_argument("--trials", type=int, metavar="N", help="a larger budget per method")
    _workers_flag(resume)
    _cluster_flag(resume)
    _report_flags(resume)
    _report_flags(show)
    parser.set_defaults(json=False, starts_workers=False, positive=None, costs=None, group=None, time=None, weight=None)
    parser.set_defaults(monotone=[], first=[], forbid=[])
    return parser


def _command(
    commands: Any, name: str, summary: str, json: bool = True, function: str = "main"
) -> argparse.ArgumentParser:
    """`function` carries it out, in the module of `cli.commands` that is named after its first word."""
    command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    command.set_defaults(function=function)
    if json:
        command.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")
    return command


def _applying(
    commands: Any, name: str, summary: str, target: bool = True, other: bool = False
) -> argparse.ArgumentParser:
    command = _command(commands, name, summary)
    command.add_argument("rules", metavar="RULES", help=_RULES)
    if other:
        command.add_argument("other", metavar="OTHER_RULES")
    _table_flags(command, target=target)
    return command


def _output_flag(command: argparse.ArgumentParser) -> None:
    command.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def _cost_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("costs")
    group.add_argument("--positive", metavar="CLASS", help="the class of interest")
    group.add_argument(
        "--costs",
        type=_two_costs,
        metavar="MISSED,OTHER",
        help="of missing one, and of other errors: numbers, or as in 0.6*Amount",
    )


def _limit_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("limits: they steer a new search, and narrow a finished one")
    for flag in ("--min-recall", "--min-precision", "--max-flagged"):
        group.add_argument(flag, type=float, metavar="SHARE", help="from 0 to 1, for the class of interest")
    group.add_argument("--max-rules", type=_positive, metavar="N")


def _table_flags(command: argparse.ArgumentParser, nargs: str | None = None, target: bool = True) -> None:
    command.add_argument("data", metavar="DATA", nargs=nargs, help=_DATA)
    group = command.add_argument_group("reading the table")
    if target:
        group.add_argument("--target", metavar="T", help="the column to predict (default: the last)")
        group.add_argument(
            "--task", choices=TASKS, help="whether it holds classes or amounts (default: as its values look)"
        )
    group.add_argument("--categorical", type=_names, default=(), metavar="a,b", help="read these as categories")
    group.add_argument("--numeric", type=_names, default=(), metavar="a,b", help="read these as numbers")
    group.add_argument("--ignore", type=_names, default=(), metavar="a,b", help="leave these columns out")
    group.add_argument(
        "--codes",
        action="append",
        default=[],
        metavar="COLUMN:-8,-9",
        help="numbers that are no quantities; repeatable",
    )
    group.add_argument("--encoding", help="such as utf-8 or cp1251")
    group.add_argument("--separator", metavar="CHARACTER")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--header-row", type=int, metavar="N", help="the row with the column names; 0 for none")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")


def _comparison_flags(command: argparse.ArgumentParser, methods: tuple[str, ...]) -> None:
    _search_flags(command, methods, _FOR_AMOUNTS)
    _cost_flags(command)
    command.add_argument("--model", metavar="FILE", help="a trained XGBoost, LightGBM or CatBoost model to explain")
    command.add_argument("--test-file", metavar="DATA", help="test on these rows, not on a share of the table")
    for flag in ("--validation-share", "--test-share"):
        command.add_argument(flag, type=float, metavar="SHARE", help="of the rows, from 0.05 to 0.4 (default: 0.2)")
    command.add_argument(
        "--careful",
        action=argparse.BooleanOptionalAction,
        help="cross-validate the trials (default: where rows are few)",
    )
    _role_flags(command)
    _constraint_flags(command)


def _constraint_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("constraints that every set keeps; each flag may be repeated")
    for flag, metavar, summary in (
        ("--monotone", "COLUMN:up|down", "as it rises, the amount or the class of interest only goes up, or only down"),
        ("--first", "RULES", "rules that come first, as in 'IF age < 18 THEN bad', or a file of them"),
        ("--forbid", "WHAT", "a column, or a condition such as 'age > 60', that learned rules may not use"),
    ):
        group.add_argument(flag, action="append", default=[], metavar=metavar, help=summary)


def _role_flags(command: argparse.ArgumentParser, time: bool = True) -> None:
    group = command.add_argument_group("dividing and weighing the rows")
    group.add_argument("--group", metavar="COLUMN", help="rows with one value stay together (default: a repeating key)")
    group.add_argument("--no-group", dest="group", action="store_const", const=False, help="no rows belong together")
    group.add_argument("--weight", metavar="COLUMN", help="how much each row counts")
    if time:
        group.add_argument("--time", metavar="COLUMN", help="learn on the past, and check on the future")


def _search_flags(command: argparse.ArgumentParser, methods: tuple[str, ...], others: str = "") -> None:
    command.add_argument("--methods", type=_names, metavar="a,b", help=f"default: {','.join(methods)}{others}")
    command.set_defaults(usual_methods=methods)
    command.add_argument("--trials", type=int, metavar="N", help="per method (default: 50; 20 if cross-validated)")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    command.add_argument("--preset", choices=["default", "paper"], default="default")
    command.add_argument("--ensemble", choices=["xgboost", "random_forest", "lightgbm", "catboost"], default="xgboost")
    command.add_argument(
        "--complexity", default="rules", metavar="C", help="rules (default), conditions, micro_crep or balanced_crep"
    )
    command.add_argument("--set", action="append", default=[], metavar="method.name=value", help="fix a parameter")
    command.add_argument("--sample-rows", type=int, metavar="N", help="to learn from (default: 30000; 0 for all)")
    command.add_argument("--name", help="for the list of runs")
    _workers_flag(command)


def _workers_flag(command: argparse.ArgumentParser) -> None:
    command.add_argument("--workers", type=_positive, metavar="N", help="local processes (default: one a core)")
    command.set_defaults(starts_workers=True)


def _cluster_flag(command: argparse.ArgumentParser) -> None:
    command.add_argument("--scheduler", metavar="ADDRESS", help="run a benchmark on this Dask cluster")


def _report_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("a benchmark's tables")
    group.add_argument("--format", choices=["markdown", "csv", "latex"], default="markdown")
    group.add_argument("--test", choices=["welch", "corrected"], default="welch", help="decides what is in bold")
    group.add_argument("--all-measures", action="store_true", help="not only score, rules and CREP")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _two_costs(text: str) -> tuple[str, str]:
    costs = text.split(",")
    if len(costs) != 2 or not all(map(str.strip, costs)):
        raise argparse.ArgumentTypeError(f'needs two costs, as in 5,1 or "0.6*Amount,40", not {text!r}')
    return costs[0], costs[1]


def _shares(text: str) -> list[float]:
    try:
        shares = [float(share) for share in text.split(",")]
    except ValueError:
        shares = []
    if not shares or not all(0 <= share <= 1 for share in shares):
        raise argparse.ArgumentTypeError(f"needs numbers from 0 to 1, as in 0.1,0.3, not {text!r}")
    return shares


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number from 1, not {text!r}")
    return int(text)
