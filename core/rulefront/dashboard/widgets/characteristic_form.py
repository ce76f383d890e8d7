"""The dialog that makes a pinned set characteristic."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rulefront.analysis import scope
from rulefront.analysis.robustness import BlankingTrial
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.widgets.row_tables import one_of
from rulefront.learners.characteristic import why_not
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.service.pins import characteristic_twin
from rulefront.views.cards import card, cards_html
from rulefront.views.robustness_tables import TYPICAL_SHARE, blanking_html
from rulefront.views.wording import PART_TITLES

_READINGS = {"rule": "Nearest rule", "box": "Nearest box"}
_NOTHING_SHARED = (
    "The rows of these rules have nothing else in common, so no condition was added. Narrower rules share more: "
    "try a larger set, or the methods for characteristic rules."
)


def button(run: Run, pins: Sequence[Solution]) -> None:
    if scope.why_not("characteristic", run.settings.task):
        return
    label, hint = "Make it characteristic", "Add spare conditions, so that a set copes better with missing values."
    if st.button(label, icon=":material/shield:", help=hint, disabled=not pins):
        _dialog(run, pins)


@st.dialog("Make it characteristic", width="large")
def _dialog(run: Run, pins: Sequence[Solution]) -> None:
    context = loading.context_of(run)
    source = one_of(pins, pins, "characteristic", first=min(pins, key=lambda pin: bool(why_not(pin.ruleset))))
    if reason := why_not(source.ruleset):
        return layout.notice("info", reason, "Trees allow it, and so do unordered sets with rules for every class.")
    controls, preview = st.columns([2, 3], gap="medium")
    with controls, layout.errors_shown():
        layout.say("Each rule gains conditions that all its training rows meet. A row may then miss a few.")
        options = _options()
        made = characteristic_twin(context, source, **options)
        if options["supporting"] and not any(rule.supporting for rule in made.ruleset.rules):
            with preview:
                layout.notice("warning", _NOTHING_SHARED)
        preview.html(cards_html([card(made, "train")], run.settings))
        part = run.settings.design.held_out_parts[0]
        if part != "test":
            trial = BlankingTrial(context, part, (0, TYPICAL_SHARE))
            curves = {"As it is": trial.mixed(source.ruleset), "Characteristic": trial.mixed(made.ruleset)}
            st.html(blanking_html(curves, run.settings.axes_for_any_set))
            st.caption(f"{run.settings.axes_for_any_set.title} on the {PART_TITLES[part].lower()} rows.")
        hint = None if run.editable else "Make your own copy of this run first."
        if st.button("Save and pin", type="primary", icon=":material/keep:", disabled=not run.editable, help=hint):
            pinning.save_and_pin(run, made, keep=source.id)
            st.rerun()


def _options() -> dict[str, Any]:
    supporting = st.slider("Supporting conditions a rule, at most", 0, 10, 5)
    unmatched = st.segmented_control(
        "A row that matches no rule goes to the",
        list(_READINGS),
        default="rule",
        required=True,
        format_func=_READINGS.__getitem__,
        help="The nearest rule is the one of whose conditions the row meets the greatest share. The nearest box is "
        "the rule that the row's values miss by least.",
    )
    with st.expander("Leave doubtful rows undecided"):
        floor = st.slider("If no rule is met to at least", 0, 100, 0, 5, "%d%%")
        margin = st.slider("If the best class leads by less than", 0, 100, 0, 5, "%d%%")
    return {"supporting": supporting, "unmatched": unmatched, "floor": floor / 100, "margin": margin / 100}
