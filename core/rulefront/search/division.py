"""How a table's rows were divided, in words, and what about it the user must be warned of."""

import numpy as np
import pandas as pd

from rulefront.data.copies import copies, row_hashes
from rulefront.data.labels import as_text
from rulefront.data.table import Table
from rulefront.data.task import REGRESSION, Task
from rulefront.data.wording import counted
from rulefront.errors import listing
from rulefront.search.problem import Problem


def division_line(table: Table, problem: Problem) -> str:
    partition, time = problem.partition, table.schema.only("time")

    def rows(numbers: np.ndarray) -> str:
        known = table.frame[time].iloc[numbers].dropna() if time else pd.Series()
        span = f" ({' to '.join(dict.fromkeys(map(_moment, (known.min(), known.max()))))})" if len(known) else ""
        return counted(len(numbers), "row") + span

    judging = f"{rows(partition.judged)} judge the trials"
    if partition.folds:
        judging = f"trials are judged by cross-validation in {len(partition.folds)} folds of those"
        judging = judging if len(partition.folds) > 1 else f"trials are judged on {rows(partition.judged)} of those"
    come, are = ("comes", "is") if len(problem.split.test) == 1 else ("come", "are")
    source = f"{come} from the test file" if problem.settings.design.given_test_rows else f"{are} kept for testing"
    return (
        f"""Rows are divided {f'in the order of "{time}"' if time else "at random"}. The rules learn from """
        f"{rows(partition.final.kept)}, {judging}, and {rows(problem.split.test)} {source}."
    )


def weights_line(column: str | None, task: Task) -> list[str]:
    what = "amounts" if task == REGRESSION else "probabilities"
    line = f'Scores and {what} go by the weights in "{column}". Counts, and the shares beside each rule, go by rows.'
    return [] if column is None else [line]


def division_warnings(table: Table, problem: Problem) -> list[str]:
    dataset, split, warnings = problem.dataset, problem.split, []
    unused = len(dataset) - sum(map(len, vars(split).values()))
    own = dataset.times[: len(dataset) - problem.settings.design.given_test_rows] if dataset.times is not None else ()
    if undated := int(np.isnan(own).sum()):
        warnings.append(f"Left out {counted(undated, 'row')} without a time.")
    if unused > undated:
        why = "their class has too few rows to be both judged and tested"
        if dataset.times is not None and dataset.groups is not None:
            why = "they belong with rows of another period, and no case may be both learned from and checked on"
            why += ". If the rules will meet the same cases again, say that no rows belong together"
        warnings.append(f"Left out {counted(unused - undated, 'row')}: {why}.")
    if dataset.times is not None and (dataset.times[split.test] < np.nanmax(dataset.times[split.train])).any():
        warnings.append(
            "Some test rows are earlier than training rows, so the test file does not stand for the future."
        )
    for score, rows in (("validation", problem.partition.judged), ("test", split.test)):
        if absent := [dataset.classes[label] for label in np.setdiff1d(dataset.y, dataset.y[rows])]:
            warnings.append(f"The {score} scores do not cover {listing(absent)}, for want of rows.")
    if dataset.times is None and (dates := [name for name, kind in table.kinds.items() if kind == "date"]):
        warnings.append(
            f"The table has dates ({listing(dates, 3)}), but its rows are divided at random. If the rules will meet "
            "later cases, name the time column, to learn on the past and check on the future."
        )
    return warnings


def seen_test_rows(table: Table, test_rows: int) -> tuple[float, list[str]]:
    """The share of a test file's rows that are not new, and warnings. `table` ends in those rows."""
    warnings, key, X = {}, table.schema.only("group"), table.X
    hashes = row_hashes(X)
    repeated = int(np.isin(hashes[-test_rows:], hashes[:-test_rows]).sum())
    # By nature, a test row repeats a training row no more often than a training row repeats another.
    natural = pd.Series(hashes[:-test_rows]).duplicated(keep=False).mean()
    if repeated and (repeated / test_rows > 2 * natural + 0.05 or copies(X, table.y) is not None):
        warnings[f"{repeated:,} of the {test_rows:,} test rows are also training rows"] = repeated
    if key is not None:
        values = table.frame[key]
        if known := int(values.iloc[-test_rows:].dropna().isin(values.iloc[:-test_rows]).sum()):
            warnings[f'{known:,} of the {test_rows:,} test rows share their "{key}" with training rows'] = known
    return max(warnings.values(), default=0) / test_rows, [
        f"{warning}. That flatters the test scores." for warning in warnings
    ]


def _moment(value: object) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else as_text(value)
