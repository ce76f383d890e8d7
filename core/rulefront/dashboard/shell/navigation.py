"""The list of pages."""

from pathlib import Path

import streamlit as st

ASSETS = Path(__file__).with_name("assets")
PAGES = {
    "data": ("Data", "table"),
    "train": ("Train", "model_training"),
    "fronts": ("Fronts", "scatter_plot"),
    "rules": ("Rules", "view_column"),
    "explain": ("Explain", "manage_search"),
    "workshop": ("Workshop", "edit"),
    "robustness": ("Robustness", "shield"),
    "report": ("Report", "description"),
    "monitor": ("Monitor", "monitor_heart"),
    "benchmark": ("Benchmark", "leaderboard"),
    "runs": ("Runs", "history"),
    "crep": ("CREP", "help"),
}
# The bar holds the steps of making rules. Monitoring comes months later, and is reached from Report and Explain.
_OFF_THE_BAR = ("monitor",)


def page_path(name: str) -> str:
    return f"pages/{name}.py"


def navigate() -> st.Page:
    """Set the navigation up, and return the page that the address asks for."""
    st.set_page_config(page_title="Rulefront", page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "logo.svg", size="large")
    st.session_state["navigated"] = True
    pages = [
        st.Page(
            page_path(name),
            title=title,
            icon=f":material/{icon}:",
            visibility="hidden" if name in _OFF_THE_BAR else "visible",
        )
        for name, (title, icon) in PAGES.items()
    ]
    return st.navigation(pages, position="top")


def ensure_navigation() -> None:
    """A fresh server answers a deep link by running that page alone, without `app.py`. Start over properly."""
    if "navigated" not in st.session_state:
        navigate()
        st.rerun()
