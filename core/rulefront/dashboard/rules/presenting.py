"""The Rules page for a projector: the pinned sets, and nothing else but the way back."""

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import pinning
from rulefront.data.wording import counted
from rulefront.views.presenting import slides_html
from rulefront.views.wording import chosen_goal

_BARE = """<style>
[data-testid="stHeader"] { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: .5rem; max-width: none; }
.rf-heading h1 { font-size: clamp(1.9rem, 2.6vw, 3.4rem); }
.rf-heading p { font-size: clamp(1.05rem, 1.3vw, 1.7rem); }
</style>"""


def button(disabled: bool = False) -> None:
    st.button("Present", icon=":material/slideshow:", on_click=_set, args=(True,), disabled=disabled)


def shown() -> bool:
    """Draws the view, if it was asked for and there is anything to present."""
    run = loading.current_run() if state.looks().chosen("present", (True, False), False) else None
    pins = pinning.pinned(run, loading.comparison_of(run)) if run else []
    if not run or not pins:
        _set(False)
        return False
    st.html(_BARE)
    table = run.tables[0]
    with st.container(horizontal=True, wrap=False):
        lead = [f"From {table.name}, {counted(table.rows, 'row')}.", *chosen_goal(run.settings)]
        with st.container():
            layout.heading(f"Rules that predict “{table.target}”", " ".join(lead))
        st.button("Leave", icon=":material/close:", type="tertiary", on_click=_set, args=(False,))
    st.html(slides_html(loading.comparison_of(run), pins))
    return True


def _set(on: bool) -> None:
    state.looks().set("present", on, False)
