"""`rulefront fit` and `rulefront compile`."""

from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from rulefront.cli.console import assignments, costs_from, table_from, tell
from rulefront.data.labels import encode_labels
from rulefront.errors import InputError
from rulefront.kernels import COMPILING_NOTICE, on_compile
from rulefront.learners.base import Approximator
from rulefront.learners.registry import METHODS, learner
from rulefront.metrics.evaluation import evaluate
from rulefront.reading.sheet import read_table
from rulefront.rules.files import checked_suffix
from rulefront.search.compare import compare
from rulefront.views.wording import size_line


def fit(arguments: Namespace) -> None:
    model = learner(arguments.method, **{"random_state": arguments.seed, **assignments(arguments.set)})
    model.check_parameters()
    if arguments.output:
        checked_suffix(arguments.output)
    table = table_from(arguments, arguments.data)
    if costs := costs_from(arguments):
        classes = encode_labels(table.y)[0]
        model.set_params(class_weight=dict(zip(classes, costs.by_class(classes), strict=True)))
    if arguments.model:
        if not isinstance(model, Approximator):
            raise InputError(f"{arguments.method} learns from the table alone, and cannot explain a model.")
        model.set_params(ensemble=Path(arguments.model).read_bytes())
    with on_compile(lambda: tell(COMPILING_NOTICE)):
        rules = model.fit(table.X, table.y).ruleset_
    metrics = evaluate(rules, table.X, table.y)
    tell(*model.notes_, f"{size_line(metrics, model.rules_before_simplifying_)}.")
    tell(f"Balanced accuracy on the rows it learned from: {metrics.balanced_accuracy:.1%}.")
    if arguments.output:
        rules.save(arguments.output)
        tell(f"Saved as {arguments.output}.")
    if arguments.json:
        print(rules.to_json())
    elif not arguments.output:
        print(rules.to_text())


def compile_kernels(_arguments: Namespace) -> int:
    failed = False
    for method in tqdm(METHODS, "Compiling kernels", unit="method"):
        # Two classes and many, numbers and categories: between them they reach every kernel.
        for sample in ("heart", "zoo"):
            reasons = compare(read_table(sample), methods=[method], trials=4).failures.values()
            tell(*(f"{method} failed: {reason}" for reason in reasons))
            failed |= bool(reasons)
    return int(failed)
