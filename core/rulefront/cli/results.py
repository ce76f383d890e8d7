"""A stored run's results on standard output."""

from argparse import Namespace

from rulefront.analysis.statistics import MEASURES, STUDY_MEASURES
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import limits_from
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Run, Store
from rulefront.search.goals import nearest_line
from rulefront.search.records import Solution
from rulefront.search.settings import Settings
from rulefront.views.benchmark_tables import failure_lines, partial_note, tables_as_text
from rulefront.views.diagnostics import diagnostics_line
from rulefront.views.headline import headline
from rulefront.views.wording import judged_phrase, method_title, one_answer_line, score_name, size_line


def print_results(store: Store, run: Run, arguments: Namespace) -> bool:
    """Whether there were any."""
    return _comparison(store, run, arguments) if run.kind == "comparison" else _benchmark(store, run, arguments)


def _comparison(store: Store, run: Run, arguments: Namespace) -> bool:
    whole, axes = load_comparison(store, run.id), run.settings.axes
    limits = limits_from(arguments, run.settings)
    comparison = whole if limits == run.settings.limits else whole.narrowed(limits)
    tell(*(f"{name} failed: {reason}" for name, reason in comparison.failures.items()))
    tell(*comparison.cautions)
    if not any(s.is_trial for s in comparison.solutions) and (nearest := whole.nearest_to(limits)):
        tell(nearest_line(limits, nearest))
    tell(
        *(
            f"No set of {m} is within the limits."
            for m, found in comparison.by_method.items()
            if not found and any(solution.method == m for solution in whole.solutions)
        )
    )
    if arguments.json:
        own = [comparison.data_of(solution) for solution in comparison.own]
        facts = {"run": run.id, "status": run.status, "methods": comparison.to_data(), "own": own}
        print_json(facts | comparison.headline_data())
        return bool(whole.solutions)
    picks, judged_on = comparison.picks(), judged_phrase(run.settings)
    for pick in picks:
        print(f"{method_title(pick.method)}: the front, {judged_on}")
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
        print_rows([("", "rules", "conditions", "CREP", score_name(axes), "id"), *rows])
        print_solution(pick, run.settings)
    for solution in comparison.own:
        print(f"{solution.params.get('name', 'Your rules')} ({solution.id})")
        print_solution(solution, run.settings)
    if (best := comparison.recommended) is not None:
        first, *others = headline(comparison)
        print(f"{first} Its id is {best.id}.\n\n{best.text}\n", *others, comparison.basis.division, sep="\n")
        if axes.positive is not None:
            print(f"On the test rows. {diagnostics_line(best.test, axes.positive)}")
    elif comparison.nearest is not None:
        print(f"Nearest to the limits: {comparison.nearest.id}")
        print_solution(comparison.nearest, run.settings)
    return bool(whole.solutions)


def print_solution(solution: Solution, settings: Settings) -> None:
    axes = settings.axes
    validation, test = (axes.text(metrics) for metrics in (solution.validation, solution.test))
    print(f"\n{solution.text}\n{size_line(solution.train, solution.rules_before_simplifying)}.")
    print(f"{axes.title}: {validation} {judged_phrase(settings, solution)}, {test} on the test rows.")
    print(f"{one_answer_line(solution.test, axes)}\n".lstrip("\n"))


def _benchmark(store: Store, run: Run, arguments: Namespace) -> bool:
    records = load_records(store, run.id)
    tell(*failure_lines(records))
    if arguments.json:
        print_json({"run": run.id, "status": run.status, "results": records})
    else:
        names = MEASURES if arguments.all_measures else STUDY_MEASURES
        print(tables_as_text(records, names, run.plan["folds"], arguments.test, arguments.format, partial_note(run)))
    return any("error" not in record for record in records)
