"""A stored run's results on standard output."""

from argparse import Namespace

from rulefront.analysis.statistics import MEASURES, STUDY_MEASURES
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Run, Store
from rulefront.views.benchmark_tables import failure_lines, tables_as_text
from rulefront.views.wording import method_title, size_line


def print_results(store: Store, run: Run, arguments: Namespace) -> bool:
    """Whether there were any."""
    return _comparison(store, run, arguments) if run.kind == "comparison" else _benchmark(store, run, arguments)


def _comparison(store: Store, run: Run, arguments: Namespace) -> bool:
    comparison = load_comparison(store, run.id)
    tell(*(f"{name} failed: {reason}" for name, reason in comparison.failures.items()))
    if arguments.json:
        print_json({"run": run.id, "status": run.status, "methods": comparison.to_data()})
    for pick in [] if arguments.json else comparison.picks():
        print(f"\n{method_title(pick.method)}: the front, with balanced accuracy on the validation rows")
        rows = [
            (
                "pick" * (s is pick),
                s.train.rules,
                s.train.conditions,
                f"{s.train.micro_crep:.2f}",
                f"{s.validation.balanced_accuracy:.1%}",
            )
            for s in comparison.front(pick.method)
        ]
        print_rows([("", "rules", "conditions", "CREP", "score"), *rows])
        print(f"The pick scores {pick.test.balanced_accuracy:.1%} on the test rows. {size_line(pick.train)}.")
        print(pick.text)
    return bool(comparison.solutions)


def _benchmark(store: Store, run: Run, arguments: Namespace) -> bool:
    records = load_records(store, run.id)
    tell(*failure_lines(records))
    if arguments.json:
        print_json({"run": run.id, "status": run.status, "results": records})
    else:
        names = MEASURES if arguments.all_measures else STUDY_MEASURES
        print(tables_as_text(records, names, run.plan["folds"], arguments.test, arguments.format))
    return any("error" not in record for record in records)
