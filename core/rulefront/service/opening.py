"""A stored comparison with its rows, and its report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.export.report import report
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.metrics.limits import Limits
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution


def open_with_rows(store: Store, run: Run) -> Comparison:
    if run.kind != "comparison":
        raise InputError(f"Run {run.id} is a benchmark. `rulefront runs show` prints its tables.")
    return replace(load_comparison(store, run.id), context=load_context(store, run.id))


def separate_test_rows(table: Table, run: Run) -> pd.DataFrame:
    """Those of the run's table that came from a separate file, to test another run on."""
    return table.frame.iloc[len(table.frame) - run.settings.test_rows :]


def run_report(
    run: Run,
    comparison: Comparison,
    pins: Sequence[Solution] | None,
    limits: Limits,
    alpha: float = DEFAULT_ALPHA,
    **view: Any,
) -> str:
    """Under the run's name and notes, and with the package versions that it was made with."""
    return report(
        comparison, pins, title=run.name, notes=run.notes, limits=limits, alpha=alpha, versions=run.versions, **view
    )
