"""Choosing methods, by family or by preset."""

import streamlit as st

from rulefront.dashboard.shell import fields, layout, state
from rulefront.learners.declaration import Family
from rulefront.learners.registry import DEFAULT_METHODS, METHODS, STUDY_METHODS, learner_class
from rulefront.runs.compiling import still_compiling

# The families of each column, in order.
_COLUMNS: tuple[tuple[Family, ...], ...] = (
    ("Ensemble approximators", "Network approximators"),
    ("Trees", "Rule lists", "Characteristic rules", "Scorecards"),
)


def presets() -> dict[str, tuple[str, ...]]:
    return {
        "Recommended": DEFAULT_METHODS,
        "The study's five": STUDY_METHODS,
        "All approximators": tuple(name for name in METHODS if learner_class(name).method.base),
        "Everything": METHODS,
    }


def show() -> list[str]:
    """The ticked methods. The preset that they amount to, if any, is lit."""
    answers, offered = state.training(), presets()
    chosen = [name for name in METHODS if answers.chosen(name, (True, False), name in DEFAULT_METHODS)]
    lit = next((title for title, names in offered.items() if set(names) == set(chosen)), None)

    def tick(preset: str | None) -> None:
        for name in METHODS:
            answers.set(name, name in offered.get(preset or "", ()), name in DEFAULT_METHODS)

    watched = fields.watch("method_preset", lit, tick)
    st.pills("Methods to compare", list(offered), default=lit, **watched)
    # A place of its own, so that the boxes below stay put when the line goes.
    with st.container():
        if still_compiling():
            _readiness()
    methods = [learner_class(name).method for name in METHODS]
    for column, families in zip(st.columns(2), _COLUMNS, strict=True):
        for family in families:
            with column, layout.panel(family, gap="xxsmall"):
                st.caption(family.upper())
                for method in (method for method in methods if method.family == family):
                    answers.switch(st.checkbox, method.name, f"**{method.title}**", method.name in DEFAULT_METHODS)
                    st.caption(method.description)
    return chosen


@st.fragment(run_every=2)
def _readiness() -> None:
    waiting = still_compiling()
    ready = ", ".join(learner_class(name).method.title for name in METHODS if name not in waiting) or "none"
    st.caption(
        f"The methods are being compiled, which happens once. You need not wait. Ready so far: {ready}."
        if waiting
        else "All methods are ready."
    )
