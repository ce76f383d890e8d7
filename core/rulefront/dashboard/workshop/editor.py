"""Typing and editing a rule set, with its figures beside it."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.dashboard.shell.draft import RuleDraft, current_draft
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.workshop import breaches, rule_form
from rulefront.errors import InputError
from rulefront.runs.store import Run
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.views.cards import card, cards_html
from rulefront.views.wording import PART_TITLES, pin_names

_GRAMMAR = """
```text
IF age > 30 AND housing = "own" THEN "good"
ELSE IF purpose IN {"radio/tv", "used car"} AND (`credit amount` <= 9000 OR MISSING) THEN "good"
ELSE IF income IS MISSING THEN "bad"   # a comment
ELSE "bad"
```
The first rule that matches decides. Conditions use `=`, `!=`, `<`, `<=`, `>`, `>=`, `IN`, `NOT IN`, `IS MISSING` and
`IS PRESENT`, joined by `AND` and `OR`. A value with spaces needs quotes, and a column name with spaces needs backticks.

A scorecard adds up whole points. With `SCORE` for `POINTS FOR`, and `ALWAYS ADD -0.4` for `NEEDS`, any weights do.
```text
POINTS FOR "bad" AGAINST "good"
IF duration > 24 THEN ADD 2
IF housing != "own" THEN ADD 1
NEEDS 2
```
"""


def show(run: Run, context: Context, pins: Sequence[Solution]) -> None:
    draft = current_draft(run)
    _toolbar(draft, pins)
    solution = problem = None
    try:
        solution = (
            context.own_solution(draft.text, st.session_state.get(f"own_name_{run.id}", ""))
            if draft.text.strip()
            else None
        )
    except InputError as error:
        problem = str(error)
    editor, figures = st.columns([6, 5], gap="medium")
    with editor:
        as_text, as_form = st.tabs(["As text", "In a form"], key="editor", on_change="rerun")
        if as_form.open:
            with as_form:
                rule_form.show(draft, context, solution, broken=problem is not None)
        else:
            with as_text:
                _text_editor(draft)
        if problem is not None:
            layout.notice("error", problem)
    with figures:
        if solution is not None:
            _figures(run, context, solution)
        elif problem is None:
            layout.notice(
                "info", "Type or paste the policy in force, or copy a pinned set. Its figures will appear here."
            )
    context.prepare()


def _toolbar(draft: RuleDraft, pins: Sequence[Solution]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for name, solution in zip(pin_names(pins, layout.literal), pins, strict=True):
            st.button(f"Copy {name}", icon=":material/content_copy:", on_click=draft.write, args=(solution.text,))
        st.space("stretch")
        st.button("Clear", on_click=draft.write, args=("",), disabled=not draft.text)
        st.button("Undo", icon=":material/undo:", on_click=draft.undo, disabled=not draft.earlier)
        st.button("Redo", icon=":material/redo:", on_click=draft.redo, disabled=not draft.undone)


def _text_editor(draft: RuleDraft) -> None:
    key = f"rule_text_{draft.edits}"
    st.text_area(
        "Rules",
        draft.text,
        height=300,
        key=key,
        on_change=lambda: draft.write(st.session_state[key]),
        label_visibility="collapsed",
        placeholder='IF column > 30 AND other = "value" THEN "class"\nELSE "other class"',
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Leaving the text area is what applies it; the button gives the user somewhere to click.
        st.button("Apply", icon=":material/check:")
        st.caption("Or press Ctrl+Enter. Rule-set JSON can be pasted too.")
    with st.expander("How to write rules"):
        st.markdown(_GRAMMAR)


def _figures(run: Run, context: Context, solution: Solution) -> None:
    parts = ["train", *(part for part in run.settings.design.held_out_parts if part != "test")]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.text_input(
            "Name", max_chars=60, placeholder="Policy in force", key=f"own_name_{run.id}", persist_state="session"
        )
        if st.button("Save and pin", type="primary", icon=":material/keep:"):
            pinning.save_and_pin(run, solution)
            layout.go_to("rules")
    found = list(context.problem.constraints.breaches(solution.ruleset))
    if context.problem.constraints:
        breaches.show(found, run.settings)
    layout.notice("warning", *(note for note in solution.notes if not any(each.sentence in note for each in found)))
    part = st.segmented_control(
        "Coverage",
        parts,
        default="train",
        required=True,
        format_func=PART_TITLES.__getitem__,
        label_visibility="collapsed",
    )
    st.html(cards_html([card(solution, str(part))], run.settings))
    st.caption("The test figure appears once the set is pinned, so that edits are not fitted to the test rows.")
