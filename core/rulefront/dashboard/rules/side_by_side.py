"""The pinned sets side by side, and the controls above them."""

from collections.abc import Sequence

import streamlit as st

from rulefront.analysis.scope import why_not
from rulefront.dashboard.rules import presenting
from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.shell.lens import Lens
from rulefront.dashboard.widgets import characteristic_form, pinning
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.cards import card, cards_html, legend_html
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import PART_TITLES, score_name
from rulefront.views.words.results import RESULT_WORDS

# Each folded rule draws a bar and a tag for each class, and a browser is slow over so many even while they are hidden.
_MOST_FOLDED_COUNTS = 1000
_LIST_FOLDED = "List the folded rules"


def toolbar(run: Run, chosen: Lens, pins: Sequence[Solution]) -> str:
    """Returns the part of the rows on which coverage is shown."""
    parts = ["train", *run.settings.design.held_out_parts]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        titles = {part: PART_TITLES[part] for part in parts}
        part = state.looks().one(st.segmented_control, "part", "Show coverage on these rows", titles, "train")
        st.space("stretch")
        with st.popover("Pins", icon=":material/keep:"):
            pinning.unpin_buttons(pins)
            pinning.best_picks_button(chosen)
            layout.link("fronts", "Pick from the fronts")
        if not why_not("characteristic", chosen.axes.task):
            characteristic_form.button(run, pins)
        layout.link("workshop", "Add or edit rules")
        presenting.button(disabled=not pins)
        layout.link("report", "Download")
    return part


def cards(chosen: Lens, pins: Sequence[Solution], part: str) -> None:
    comparison = chosen.comparison
    if len(pins) < 2:
        layout.notice("info", f"{'One set is' if pins else 'Nothing is'} pinned. Pin two to four to compare them here.")
        layout.link("fronts", "Pick from the fronts", primary=True, key="more_pins")
    if pins:
        st.html(legend_html(pins))
        shown = [card(solution, part, letter) for solution, letter in zip(pins, PIN_LETTERS, strict=False)]
        heavy = sum(len(each.folded_rules) * len(each.shown.classes) for each in shown) > _MOST_FOLDED_COUNTS
        brief = heavy and not state.looks().switch(st.toggle, "folded", _LIST_FOLDED, False)
        hint = f"Switch on “{_LIST_FOLDED}”, above the cards, to see them."
        st.html(cards_html(shown, comparison.settings, comparison, brief=brief, elsewhere=hint, chosen=chosen.axes))
        creps = list(RESULT_WORDS[chosen.axes.task].creps.items())[:2]
        st.caption(
            f"The test figure is the {score_name(comparison.settings.axes)} on rows "
            "that played no part in training or in the fronts, with a "
            "95% interval; trying many pins and keeping the best would make it too hopeful. CREPs are on the "
            f"training rows. {' '.join(f'**{title}**: {text}' for title, text in creps)}"
        )
