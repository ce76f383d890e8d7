"""`rulefront alternatives`: the sets that are just as good as one of a stored run."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis.alternatives import Disagreement, column_roles, disagreement
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.data.spellings import find_name
from rulefront.errors import InputError, unknown_name
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Run, Store
from rulefront.search.alternatives import Alternatives
from rulefront.search.comparison import Comparison
from rulefront.service.alternatives import keep_alternative
from rulefront.service.exporting import named_set
from rulefront.service.opening import open_with_rows
from rulefront.service.pins import current_pins, with_pin
from rulefront.views.alternatives import change_in_score, disagreement_line, role_lines, summary
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.presenting import expectation
from rulefront.views.wording import score_name


def main(arguments: Namespace) -> None:
    store = Store()
    run = store.find(arguments.run)
    comparison = open_with_rows(store, run)
    context = comparison.rows_context
    default = None if arguments.chosen else comparison.recommended or comparison.nearest
    chosen = default or named_set(run, comparison, arguments.chosen)
    without = [find_name(name, context.table.kinds) for name in arguments.without]
    found = comparison.alternatives_to(chosen, without)
    rows = disagreement(chosen.ruleset, [solution.ruleset for solution in found.solutions], context.problem)
    if arguments.pin:
        _pin(store, run, found, arguments.pin)
    if arguments.json:
        print_json({"run": run.id} | _data(comparison, found, rows))
    elif not arguments.pin:
        _print(comparison, found, rows)


def _pin(store: Store, run: Run, found: Alternatives, name: str) -> None:
    offered = {solution.id: solution for group in (found.solutions, *found.groups) for solution in group}
    if name not in offered:
        raise InputError(unknown_name("alternative", name, offered))
    keep_alternative(store, run, offered[name])
    comparison = load_comparison(store, run.id)
    pins = with_pin(comparison, current_pins(run, comparison) or [], name, found.chosen.id)
    store.set_pins(run.id, pins)
    tell(f"Pinned as {PIN_LETTERS[pins.index(name)]}.", offered[name].text, expectation(comparison, offered[name]))


def _data(comparison: Comparison, found: Alternatives, rows: Disagreement) -> dict[str, object]:
    chosen, axes = found.chosen, comparison.settings.axes
    same_columns = {group[0].id: [solution.id for solution in group[1:]] for group in found.groups}
    listed = [
        {
            "method": solution.method,
            "columns": list(solution.ruleset.columns),
            "change": axes.shown(solution.validation) - axes.shown(chosen.validation),
            "decided_otherwise": share,
            "same_columns": same_columns.get(solution.id, []),
            "estimate": asdict(comparison.estimate_of(solution)),
            **comparison.data_of(solution),
        }
        for solution, share in zip(found.solutions, rows.shares, strict=True)
    ]
    return {
        "score": axes.score,
        "chosen": {"method": chosen.method, "columns": list(chosen.ruleset.columns), **comparison.data_of(chosen)},
        "without": list(found.without),
        "margin": found.margin,
        "substitute": found.substitute and found.substitute.id,
        "alternatives": listed,
        "columns": asdict(column_roles(found)),
        "contested_rows": (rows.contested + 1).tolist(),
    }


def _print(comparison: Comparison, found: Alternatives, rows: Disagreement) -> None:
    chosen, axes = found.chosen, comparison.settings.axes
    print(f"{chosen.id}\n\n{chosen.text}\n", *summary(found, comparison.settings), sep="\n")
    if not found.solutions:
        return
    lines = [
        (
            solution.id,
            f"{axes.format(axes.shown(solution.validation))} ({change_in_score(solution, chosen, axes)})",
            solution.train.rules,
            f"{solution.train.micro_crep:.2f}",
            f"{share:.1%}",
            ", ".join(solution.ruleset.columns),
        )
        for solution, share in zip(found.solutions, rows.shares, strict=True)
    ]
    print()
    print_rows([("id", score_name(axes), "rules", "CREP", "decided otherwise", "columns"), *lines])
    print("", *role_lines(column_roles(found)), disagreement_line(rows), sep="\n")
    print("The same command with --pin ID keeps one with the run, and says what to expect of it.")
