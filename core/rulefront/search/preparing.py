"""The steps before any search, the same for a stored comparison and for one in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.data.table import Table
from rulefront.ensembles.forest import Forest
from rulefront.reading.new_rows import with_test_rows
from rulefront.search.context import Context
from rulefront.search.own_model import own_model
from rulefront.search.problem import Problem
from rulefront.search.settings import OWN_MODEL, Settings


def prepare(
    table: Table,
    settings: Settings,
    test: pd.DataFrame | None,
    read_model: Callable[[Features, Sequence[Label]], Forest] | None,
) -> Context:
    """`read_model` gives the user's own model in the table's terms. The problem's settings record both extras."""
    settings.check_params()
    if test is not None:
        table, settings = with_test_rows(table, test), replace(settings, test_rows=len(test))
    if read_model is None:
        return Context(table, Problem.of(table, settings), None)
    problem = Problem.of(table, replace(settings, ensemble=OWN_MODEL))
    return Context(table, problem, own_model(read_model(problem.dataset.features, problem.dataset.classes), problem))
