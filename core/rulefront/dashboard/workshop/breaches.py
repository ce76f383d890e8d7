"""Whether typed rules keep the run's constraints and, if not, the rows that show it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.data.task import Task
from rulefront.rules.constraints.bound import Breach, value_text
from rulefront.search.settings import Settings
from rulefront.views.words.workshop import WORKSHOP_WORDS


def show(breaches: Sequence[Breach], settings: Settings) -> None:
    if not breaches:
        sentences = settings.constraints.sentences(settings.class_of_interest)
        layout.notice("info", "These rules keep the run's constraints, for any row at all.", *sentences)
    for breach in breaches:
        layout.notice("error", breach.sentence)
        if breach.cases:
            st.dataframe(rows_of(breach, settings.task), hide_index=True)


def rows_of(breach: Breach, task: Task) -> pd.DataFrame:
    """A line for the decision and each column, the one that differs first; a column for each made-up row."""
    names = sorted(breach.cases[0].values, key=lambda name: name != breach.column)
    titles = ["One row", "The other"] if len(breach.cases) > 1 else ["Such a row"]
    outcome = WORKSHOP_WORDS[task].outcome_text
    cells = {
        title: ["undecided" if label is None else outcome(label), *(value_text(values[name]) for name in names)]
        for title, (values, label) in zip(titles, breach.cases, strict=True)
    }
    return pd.DataFrame({"": ["Decision", *names], **cells})
