"""The pinned sets side by side, and the controls above them."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard import layout, pinning
from rulefront.rules.files import SUFFIXES, file_content
from rulefront.runs.own_rules import add_own_rules
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.views.cards import card, cards_html, legend_html
from rulefront.views.frames import rules_frame
from rulefront.views.front_plot import judged_on
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import CREP_HELP

PART_TITLES = {"train": "Training", "validation": "Validation", "test": "Test"}
_EXAMPLE = 'IF age > 30 AND housing = "own" THEN "good"\nELSE IF duration <= 12 THEN "good"\nELSE "bad"'


def toolbar(run: Run, comparison: Comparison, pins: Sequence[Solution]) -> str:
    """Returns the part of the rows on which coverage is shown."""
    # A careful run learns from its validation rows too, so they are no part of their own.
    parts = [part for part in PART_TITLES if not (run.settings.careful and part == "validation")]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        part = str(
            st.segmented_control(
                "Show coverage on these rows",
                parts,
                default="train",
                required=True,
                format_func=PART_TITLES.__getitem__,
                key=f"part_{run.id}",
                persist_state="session",
            )
        )
        st.space("stretch")
        with st.popover("Pins", icon=":material/keep:"):
            pinning.unpin_buttons(pins)
            best = pinning.best_picks(comparison)
            st.button("Pin the best automatic picks", on_click=pinning.set_pins, args=(best,))
            layout.link("fronts", "Pick from the fronts")
        if st.button("Add your own rules", icon=":material/edit:"):
            _own_rules(run, pins)
        with st.popover("Download", icon=":material/download:", disabled=not pins):
            for name, solution in zip(pinning.names(pins), pins, strict=True):
                _downloads(name, solution, part)
    return part


def cards(comparison: Comparison, pins: Sequence[Solution], part: str) -> None:
    if len(pins) < 2:
        layout.notice("info", f"{'One set is' if pins else 'Nothing is'} pinned. Pin two to four to compare them here.")
        layout.link("fronts", "Pick from the fronts", primary=True, key="more_pins")
    if pins:
        st.html(legend_html(pins[0].train.classes))
        shown = [card(solution, part, letter) for solution, letter in zip(pins, PIN_LETTERS, strict=False)]
        st.html(cards_html(shown, judged_on(comparison)))
        st.caption(
            "The test score is balanced accuracy on rows that played no part in training or in the fronts, with a "
            "95% interval; trying many pins and keeping the best would make it too hopeful. CREPs are on the "
            f"training rows. **micro-CREP**: {CREP_HELP['micro_crep']} **macro-CREP**: {CREP_HELP['macro_crep']}"
        )


def _downloads(name: str, solution: Solution, part: str) -> None:
    st.markdown(f"**{name}**")
    with st.container(horizontal=True, gap="xsmall", width=430):
        for label, suffix in zip(("JSON", "Rule text"), SUFFIXES, strict=True):
            layout.download(
                label, file_content(solution.ruleset, suffix), solution.id + suffix, key=solution.id + suffix
            )
        layout.download(
            "Per-rule CSV", rules_frame(solution, part), f"{solution.id}-{part}.csv", key=f"{solution.id}.csv"
        )


@st.dialog("Add your own rules", width="large")
def _own_rules(run: Run, pins: Sequence[Solution]) -> None:
    st.caption("Type or paste rule text or JSON. It is measured on this run's rows, kept with the run, and pinned.")
    texts = {"Nothing": ""} | {name: solution.text for name, solution in zip(pinning.names(pins), pins, strict=True)}
    start = str(st.segmented_control("Start from", list(texts), default="Nothing", required=True))
    with st.form("own_rules", border=False):
        text = st.text_area("Rules", texts[start], height=220, placeholder=_EXAMPLE, key=f"own_text_{start}")
        submitted = st.form_submit_button("Measure and pin", type="primary")
    if submitted:
        with layout.errors_shown():
            pinning.pin(add_own_rules(Store(), run.id, text).id)
            st.rerun()
