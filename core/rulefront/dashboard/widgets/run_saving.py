"""Downloading a run as one file."""

import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.runs.run_file import SUFFIX, pack_run
from rulefront.runs.store import Run, Store


def all_columns_wanted(key: str) -> bool:
    return st.checkbox(
        "Save the values of kept-out columns too",
        key=key,
        help="Identifiers, dates and the columns that you kept out of the rules. Without their values a saved run "
        "opens with the same scores and the same split, but cannot compare the groups of such a column.",
    )


def save_button(label: str, run: Run, all_columns: bool, key: str, beside_notes: bool = False) -> None:
    """The label and the file's name show which kind it is."""
    (layout.download_as_typed if beside_notes else layout.download)(
        f"{label} with all columns" if all_columns else label,
        lambda: pack_run(Store(), run.id, all_columns=all_columns),
        f"run-{run.id[:8]}{'-all-columns' * all_columns}{SUFFIX}",
        key=key,
        disabled=run.active,
        help="One file, with the table, to open on another installation.",
    )
