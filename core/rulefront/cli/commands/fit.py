"""`rulefront fit`: one rule set from all rows."""

from argparse import Namespace
from warnings import catch_warnings

from rulefront.cli.console import refuse_overwriting, tell
from rulefront.cli.inputs import assignments, costs_from, tables_from
from rulefront.data.labels import encode_labels
from rulefront.data.summary import table_warnings
from rulefront.ensembles.model_files import model_bytes
from rulefront.errors import InputError, TableWarning
from rulefront.kernels import COMPILING_NOTICE, on_compile
from rulefront.learners.base import Approximator
from rulefront.learners.registry import learner
from rulefront.metrics.costs import position_of
from rulefront.metrics.evaluation import evaluate
from rulefront.model.describing import with_flagged
from rulefront.rules.stored import checked_suffix
from rulefront.search.dataset import costs_by_row, weights_of
from rulefront.search.preparing import without_strays
from rulefront.search.problem import class_weight_for
from rulefront.search.settings import Settings
from rulefront.views.wording import size_line


def main(arguments: Namespace) -> None:
    model = learner(arguments.method, **{"random_state": arguments.seed, **assignments(arguments.set)})
    model.check_parameters()
    if arguments.output:
        checked_suffix(arguments.output)
        refuse_overwriting(arguments.output, arguments.data, arguments.model)
    (table,), costs = tables_from(arguments, [arguments.data]), costs_from(arguments)
    # The user's model has learned the stray labels as classes.
    table, strays = (table, []) if arguments.model else without_strays(table, Settings(costs=costs))
    tell(*table.notices, *strays, *table_warnings(table))
    weights, by_row = weights_of(table), costs_by_row(table, costs)
    if costs:
        model.set_params(class_weight=class_weight_for(Settings(costs=costs), encode_labels(table.y)[0]))
    if arguments.model:
        if not isinstance(model, Approximator):
            raise InputError(f"{arguments.method} learns from the table alone, and cannot explain a model.")
        model.set_params(ensemble=model_bytes(arguments.model))
    with on_compile(lambda: tell(COMPILING_NOTICE)), catch_warnings(action="ignore", category=TableWarning):
        rules = model.fit_weighed(table.X, table.y, weights, by_row).ruleset_
    if arguments.positive is not None:
        rules = with_flagged(rules, rules.classes[position_of(arguments.positive, rules.classes)])
    metrics = evaluate(rules, table.X, table.y, sample_weight=weights)
    tell(*model.notes_, f"{size_line(metrics, model.rules_before_simplifying_)}.")
    tell(f"Balanced accuracy on the rows it learned from: {metrics.balanced_accuracy:.1%}.")
    if arguments.output:
        rules.save(arguments.output)
        tell(f"Saved as {arguments.output}.")
    if arguments.json:
        print(rules.to_json())
    elif not arguments.output:
        print(rules.to_text())
