"""Choosing methods, by family or by preset."""

import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.learners.declaration import Family
from rulefront.learners.registry import DEFAULT_METHODS, METHODS, STUDY_METHODS, learner_class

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
    state, offered = st.session_state, presets()
    chosen = [name for name in METHODS if state.setdefault(f"method_{name}", name in DEFAULT_METHODS)]
    state["method_preset"] = next((title for title, names in offered.items() if set(names) == set(chosen)), None)

    def tick_preset() -> None:
        state.update({f"method_{name}": name in offered.get(state["method_preset"], ()) for name in METHODS})

    st.pills("Presets", list(offered), key="method_preset", on_change=tick_preset, label_visibility="collapsed")
    methods = [learner_class(name).method for name in METHODS]
    for column, families in zip(st.columns(2), _COLUMNS, strict=True):
        for family in families:
            with column, layout.panel(family, gap="xxsmall"):
                st.caption(family.upper())
                for method in (method for method in methods if method.family == family):
                    st.checkbox(f"**{method.title}**", key=f"method_{method.name}", persist_state="session")
                    st.caption(method.description)
    return chosen
