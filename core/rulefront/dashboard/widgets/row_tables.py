"""The table's own rows under a panel, and the choice of one pinned set or class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.data.wording import counted
from rulefront.metrics.costs import position_of_interest
from rulefront.metrics.evaluation import Metrics
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.wording import pin_names

MOST_ROWS_SHOWN = 1000


def one_of(
    choices: Sequence[Solution],
    pins: Sequence[Solution],
    key: str,
    label: str = "Rule set",
    first: Solution | None = None,
) -> Solution:
    names = {s.id: name for name, s in zip(pin_names(pins, layout.literal), pins, strict=True) if s in choices}
    chosen = state.looks().one(
        st.segmented_control, f"set_{key}", label, names, first.id if first else next(iter(names))
    )
    return next(solution for solution in pins if solution.id == chosen)


def class_of_interest(run: Run, sample: Metrics, key: str = "class") -> str:
    """The tabs that describe the pinned sets share one. A filter has its own."""
    usual = sample.classes[position_of_interest(sample.confusion, sample.classes, run.settings.class_of_interest)]
    titles = {label: label for label in sample.classes}
    return state.looks().one(st.selectbox, key, "Class of interest", titles, usual, width=260)


def rows_table(run: Run, part: str, rows: np.ndarray, tested: Sequence[str], extra: dict, file_name: str) -> None:
    """`rows` are positions in the part. The true class and the tested columns come first."""
    context = loading.context_of(run)
    table, numbers = context.table, context.problem.row_numbers[part][rows]
    own = table.frame.iloc[numbers][list(dict.fromkeys([table.target, *tested, *table.frame]))]
    frame = with_columns_first(own, {"row": numbers + 1, **extra})
    st.dataframe(frame.head(MOST_ROWS_SHOWN), hide_index=True, height=min(320, 38 + 35 * len(frame)), placeholder="")
    layout.download(f"Download {counted(len(frame), 'row')}", frame, file_name)


def with_columns_first(frame: pd.DataFrame, columns: dict) -> pd.DataFrame:
    added = pd.DataFrame(columns, index=frame.index)
    return pd.concat([added.rename(columns=lambda name: f"[{name}]" if name in frame else name), frame], axis=1)
