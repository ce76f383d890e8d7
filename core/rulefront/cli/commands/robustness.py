"""`rulefront robustness`: scores with values blanked."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis import robustness as analysis
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.running import new_comparison, worked
from rulefront.errors import InputError
from rulefront.learners.characteristic import why_not
from rulefront.metrics.axes import Axes
from rulefront.rules.files import load_rules
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.store import Store
from rulefront.search.comparison import Comparison
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.opening import open_with_rows
from rulefront.service.pins import characteristic_twin, named_solutions

_COLUMNS_LISTED = 3


def main(arguments: Namespace) -> int:
    if (arguments.data is None) == (arguments.run is None):
        raise InputError("Give either a table, or --run and a stored run.")
    # A slip in these should not cost a whole comparison.
    for path in arguments.rules:
        load_rules(path)
    store = Store()
    if arguments.run is None:
        if arguments.rows == "validation" and arguments.careful is None:
            # Cross-validation would leave no validation rows that the sets have not learned from.
            arguments.careful = False
        run = worked(store, new_comparison(store, arguments), LocalExecutor(arguments.workers))
    else:
        run = store.find(arguments.run)
    comparison = open_with_rows(store, run)
    context = comparison.rows_context
    tell(*(f"{method} failed: {reason}" for method, reason in comparison.failures.items()))
    solutions = _chosen(comparison, run.pins, arguments)
    for path in arguments.rules:
        solutions.append(context.own_solution(load_rules(path, context.table.kinds), path))
        tell(*solutions[-1].notes)
    if arguments.characteristic:
        solutions += _made_characteristic(solutions, context)
    found = analysis.robustness(comparison, solutions, part=arguments.rows, shares=arguments.shares)
    if arguments.json:
        facts = [{"name": _name(s), "text": s.text} | asdict(r) for s, r in zip(solutions, found, strict=True)]
        print_json({"run": run.id, "score": run.settings.axes_for_any_set.score, "sets": facts})
    elif found:
        _print_tables(solutions, found, run.settings.axes_for_any_set, arguments.rows)
    return 0 if found else 1


def _chosen(comparison: Comparison, pins: list[str] | None, arguments: Namespace) -> list[Solution]:
    """The first that there are: the sets in --pins, the picks of --methods, the run's pins, all its picks."""
    methods = arguments.methods or ()
    tell(*(f"This run has no {method}." for method in methods if method not in comparison.settings.methods))
    picks = comparison.picks()
    asked = named_solutions(comparison, arguments.pins) or [pick for pick in picks if pick.method in methods]
    return asked or named_solutions(comparison, pins) or picks


def _made_characteristic(solutions: list[Solution], context: Context) -> list[Solution]:
    made = []
    for solution in solutions:
        if reason := why_not(solution.ruleset):
            tell(f"{_name(solution)} is not made characteristic. {reason}")
        else:
            made.append(characteristic_twin(context, solution))
    return made


def _name(solution: Solution) -> str:
    return str(solution.params.get("name", solution.method))


def _print_tables(solutions: list[Solution], found: list[analysis.Robustness], axes: Axes, part: str) -> None:
    print(f"{axes.title} on {found[0].rows:,} {part} rows, by the share of values blanked.")
    lines = [("set", "rules", "CREP", "setting", "original", *(f"{s:.0%}" for s in found[0].mixed.shares if s))]
    for solution, result in zip(solutions, found, strict=True):
        facts = (_name(solution), str(solution.train.rules), f"{solution.train.micro_crep:.2f}")
        for setting, curve in {"mixed": result.mixed, "incomplete": result.incomplete}.items():
            if curve is not None:
                scores = [result.original, *(s for s, share in zip(curve.mean, curve.shares, strict=True) if share)]
                lines.append((*facts, setting, *map(axes.format, scores)))
                facts = ("", "", "")
            if curve is not None and curve.answered:
                answered = (f"{rows:.0%}" for rows, share in zip(curve.answered, curve.shares, strict=True) if share)
                lines.append((*facts, "  answers", "" if curve.shares[0] else f"{curve.answered[0]:.0%}", *answered))
    print_rows(lines)
    print("\nWith one column missing throughout, the worst first:")
    print_rows(
        [
            (_name(s), ", ".join(f"{c} {axes.format(v)}" for c, v in list(r.without.items())[:_COLUMNS_LISTED]))
            for s, r in zip(solutions, found, strict=True)
        ]
    )
