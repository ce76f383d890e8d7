"""`rulefront fit`: one rule set from all rows."""

from argparse import Namespace

from rulefront.cli.console import refuse_overwriting, tell
from rulefront.cli.inputs import assignments, costs_from, tables_from
from rulefront.data.summary import table_warnings
from rulefront.ensembles.model_files import model_bytes
from rulefront.kernels import COMPILING_NOTICE, on_compile
from rulefront.metrics.evaluation import evaluate
from rulefront.rules.stored import checked_suffix
from rulefront.search.dataset import weights_of
from rulefront.search.preparing import without_strays
from rulefront.search.settings import Settings
from rulefront.service.fitting import fitted_rules, learner_for
from rulefront.views.wording import size_line
from rulefront.views.words.console import CONSOLE_WORDS


def main(arguments: Namespace) -> None:
    settings = Settings(methods=(arguments.method,), costs=costs_from(arguments), positive=arguments.positive)
    params = {"random_state": arguments.seed, **assignments(arguments.set)}
    if arguments.output:
        checked_suffix(arguments.output)
        refuse_overwriting(arguments.output, arguments.data, arguments.model)
    (table,) = tables_from(arguments, [arguments.data])
    settings = settings.for_task(table.task)
    model = learner_for(settings, params, model_bytes(arguments.model) if arguments.model else None)
    # The user's model has learned the stray labels as classes.
    table, strays = (table, []) if arguments.model else without_strays(table, Settings(costs=settings.costs))
    tell(*table.notices, *strays, *table_warnings(table))
    with on_compile(lambda: tell(COMPILING_NOTICE)):
        rules = fitted_rules(model, table, settings)
    metrics = evaluate(rules, table.X, table.y, sample_weight=weights_of(table))
    tell(*model.notes_, f"{size_line(metrics, model.rules_before_simplifying_)}.")
    tell(CONSOLE_WORDS[table.task].fitted(metrics))
    if arguments.output:
        rules.save(arguments.output)
        tell(f"Saved as {arguments.output}.")
    if arguments.json:
        print(rules.to_json())
    elif not arguments.output:
        print(rules.to_text())
