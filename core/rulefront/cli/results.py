"""A stored run's results on standard output."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis.statistics import MEASURES, STUDY_MEASURES
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import limits_from
from rulefront.metrics.fronts import Axes
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Run, Store
from rulefront.search.own_model import model_cautions
from rulefront.search.records import Solution
from rulefront.views.benchmark_tables import failure_lines, tables_as_text
from rulefront.views.wording import method_title, size_line, verdict


def print_results(store: Store, run: Run, arguments: Namespace) -> bool:
    """Whether there were any."""
    return _comparison(store, run, arguments) if run.kind == "comparison" else _benchmark(store, run, arguments)


def _comparison(store: Store, run: Run, arguments: Namespace) -> bool:
    whole, axes, costs = load_comparison(store, run.id), run.settings.axes, run.settings.costs
    comparison = whole.narrowed(limits_from(arguments, costs))
    tell(*(f"{name} failed: {reason}" for name, reason in comparison.failures.items()))
    tell(*model_cautions(comparison.ensemble, run.settings))
    tell(
        *(
            f"No set of {m} is within the limits."
            for m, found in whole.by_method.items()
            if found and not comparison.by_method[m]
        )
    )
    if arguments.json:
        own = [solution.to_data(costs) for solution in comparison.own]
        ensemble = comparison.ensemble and asdict(comparison.ensemble)
        print_json(
            {"run": run.id, "status": run.status, "methods": comparison.to_data(), "own": own, "ensemble": ensemble}
        )
        return bool(whole.solutions)
    picks = comparison.picks()
    for pick in picks:
        print(f"{method_title(pick.method)}: the front, on the validation rows")
        rows = [
            (
                "pick" * (s is pick),
                s.train.rules,
                s.train.conditions,
                f"{s.train.micro_crep:.2f}",
                axes.format(axes.shown(s.validation)),
                s.id,
            )
            for s in comparison.front(pick.method)
        ]
        print_rows([("", "rules", "conditions", "CREP", axes.title.lower(), "id"), *rows])
        print_solution(pick, axes)
    for solution in comparison.own:
        print(f"{solution.params.get('name', 'Your rules')} ({solution.id})")
        print_solution(solution, axes)
    if picks:
        print(verdict(picks[0], comparison, axes))
    return bool(whole.solutions)


def print_solution(solution: Solution, axes: Axes) -> None:
    validation, test = (axes.format(axes.shown(metrics)) for metrics in (solution.validation, solution.test))
    print(f"\n{solution.text}\n{size_line(solution.train, solution.rules_before_simplifying)}.")
    print(f"{axes.title}: {validation} on the validation rows, {test} on the test rows.\n")


def _benchmark(store: Store, run: Run, arguments: Namespace) -> bool:
    records = load_records(store, run.id)
    tell(*failure_lines(records))
    if arguments.json:
        print_json({"run": run.id, "status": run.status, "results": records})
    else:
        names = MEASURES if arguments.all_measures else STUDY_MEASURES
        print(tables_as_text(records, names, run.plan["folds"], arguments.test, arguments.format))
    return any("error" not in record for record in records)
