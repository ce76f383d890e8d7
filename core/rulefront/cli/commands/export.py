"""`rulefront export`: a rule set for use elsewhere."""

from argparse import Namespace
from pathlib import Path

from rulefront.cli.console import refuse_overwriting, tell, write_output
from rulefront.errors import InputError
from rulefront.export.formats import FORMATS, export_rules
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.ruleset import RuleSet
from rulefront.service.scoring import load_for


def main(arguments: Namespace) -> None:
    source, suffix = Path(arguments.rules), FORMATS[arguments.to].suffix
    if source.is_file() or not arguments.rules.isalnum():
        if arguments.chosen is not None:
            raise InputError(f'"{source}" is no run, so it has no set "{arguments.chosen}" to choose.')
        rules, metrics, name = load_for(str(source), arguments.task), None, source.stem + suffix
    else:
        rules, metrics, name = _from_run(arguments.rules, arguments.chosen, suffix, arguments.output)
    output = arguments.output
    if output is not None and (Path(output).is_dir() or output.endswith("/")):
        output = str(Path(output, name))
    refuse_overwriting(output, arguments.rules)
    sql = {"table": arguments.table, "dialect": arguments.dialect, "keep": arguments.keep}
    write_output(export_rules(rules, arguments.to, metrics=metrics, **sql), output)


def _from_run(run_id: str, chosen: str | None, suffix: str, output: str | None) -> tuple[RuleSet, Metrics | None, str]:
    # These load the learners, which exporting a file can do without.
    from rulefront.runs.store import Store
    from rulefront.service.exporting import file_name, named_set, refuse_replacing_table
    from rulefront.service.opening import open_with_rows

    store = Store()
    try:
        run = store.find(run_id)
    except InputError as error:
        raise InputError(f'There is no file "{run_id}". {error}') from None
    comparison = open_with_rows(store, run)
    refuse_replacing_table(store, run, output)
    solution = comparison.rows_context.described(named_set(run, comparison, chosen))
    if solution.id != chosen:
        tell(f"Exporting the set {solution.id}.")
    return solution.ruleset, solution.train, file_name(run, solution, suffix)
