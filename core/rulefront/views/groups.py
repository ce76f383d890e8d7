"""How some rule sets treat the groups of a column, as a table."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from rulefront.metrics.scores import wilson_interval
from rulefront.rules.amount_text import rough_text
from rulefront.views.amount_figures import level_text
from rulefront.views.markup import render
from rulefront.views.wording import percent

FEW_GROUP_ROWS = 30


def groups_html(column: str, positive: str | None, names: Sequence[str], frames: Sequence[pd.DataFrame]) -> str:
    """`frames` has each named set's `group_rates`. For amounts there is no `positive`."""
    if positive is None:
        head, cells = ["True mean", "Mean given", "Given less true", "Typical miss", "In range"], _errors
    else:
        head, cells = [f"Truly {positive}", f"Flagged as {positive}", "Missed", "False alarms", "All errors"], _rates
    body = [
        [name * (index == 0), group, f"{'⚠ ' * (rows < FEW_GROUP_ROWS)}{rows:,}", *figures]
        for name, frame in zip(names, frames, strict=True)
        for index, (group, rows, figures) in enumerate(zip(frame.index, frame["rows"], cells(frame), strict=True))
    ]
    return render("tables", "table", ["", column, "Rows", *head], body)


def _rates(frame: pd.DataFrame) -> Iterator[list[str]]:
    for _, row in frame.iterrows():
        rows = int(row["rows"])
        low, high = wilson_interval(round(row["flagged"] * rows), rows, row.get("design_effect", 1.0))
        flagged = f"{_share(row['flagged'])} ({100 * low:.0f}–{100 * high:.0f})"
        missed = None if pd.isna(row["recall"]) else 1 - row["recall"]
        yield [_share(row["truly_positive"]), flagged, *map(_share, (missed, row["false_alarms"], row["errors"]))]


def _errors(frame: pd.DataFrame) -> Iterator[list[str]]:
    """A group whose rows all weigh nothing has no figures."""
    level = partial(level_text, spread=float(frame["mae"].median()))
    for true, given, error, within in frame[["mean_true", "mean_given", "mae", "within_range"]].to_numpy().tolist():
        if pd.isna(true):
            yield ["n/a"] * 5
        else:
            gap = level(given - true)
            yield [
                level(true),
                level(given),
                "+" * (given > true and gap != "0") + gap,
                rough_text(error),
                _share(within),
            ]


def _share(value: float | None) -> str:
    return percent(None if pd.isna(value) else value, 0)
