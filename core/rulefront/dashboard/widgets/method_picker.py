"""Choosing methods, by family or by preset."""

import streamlit as st

from rulefront.dashboard.shell import fields, layout, state
from rulefront.data.task import Task
from rulefront.learners.declaration import Family
from rulefront.learners.registry import DEFAULTS_FOR, METHODS_FOR, STUDY_METHODS, class_for
from rulefront.runs.compiling import still_compiling
from rulefront.views.words.forms import FORM_WORDS

# The families of each column, in order.
_COLUMNS: tuple[tuple[Family, ...], ...] = (
    ("Ensemble approximators", "Network approximators"),
    ("Trees", "Rule lists", "Characteristic rules", "Scorecards"),
)


def presets(task: Task) -> dict[str, tuple[str, ...]]:
    """Those whose methods all have a form for this task. Of two that are alike, the first."""
    methods, found = METHODS_FOR[task], dict[str, tuple[str, ...]]()
    for title, names in (
        ("Recommended", DEFAULTS_FOR[task]),
        ("The study's five", STUDY_METHODS),
        ("All approximators", tuple(name for name in methods if class_for(task, name).method.base)),
        ("Everything", methods),
    ):
        if set(names) <= set(methods) and names not in found.values():
            found[title] = names
    return found


def show(task: Task) -> list[str]:
    """The ticked methods. The preset that they amount to, if any, is lit."""
    answers, offered, usual, prefix = state.training(), presets(task), DEFAULTS_FOR[task], FORM_WORDS[task].prefix
    chosen = [name for name in METHODS_FOR[task] if answers.chosen(prefix + name, (True, False), name in usual)]
    lit = next((title for title, names in offered.items() if set(names) == set(chosen)), None)

    def tick(preset: str | None) -> None:
        for name in METHODS_FOR[task]:
            answers.set(prefix + name, name in offered.get(preset or "", ()), name in usual)

    watched = fields.watch("method_preset", lit, tick, offered)
    st.pills("Methods to compare", list(offered), default=lit, **watched)
    # A place of its own, so that the boxes below stay put when the line goes.
    with st.container():
        if set(still_compiling()) & set(METHODS_FOR[task]):
            _readiness(task)
    methods = [class_for(task, name).method for name in METHODS_FOR[task]]
    for column, families in zip(st.columns(2), _COLUMNS, strict=True):
        for family in families:
            if not (members := [method for method in methods if method.family == family]):
                continue
            with column, layout.panel(family, gap="xxsmall"):
                st.caption(family.upper())
                for method in members:
                    answers.switch(st.checkbox, prefix + method.name, f"**{method.title}**", method.name in usual)
                    st.caption(method.description)
    return chosen


@st.fragment(run_every=2)
def _readiness(task: Task) -> None:
    waiting = set(still_compiling()) & set(METHODS_FOR[task])
    ready = ", ".join(class_for(task, name).method.title for name in METHODS_FOR[task] if name not in waiting) or "none"
    st.caption(
        f"The methods are being compiled, which happens once. You need not wait. Ready so far: {ready}."
        if waiting
        else "All methods are ready."
    )
