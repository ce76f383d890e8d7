"""Typing and editing a rule set, with its figures beside it."""

from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import fields, layout, loading, state
from rulefront.dashboard.shell.draft import TypedText, current_draft, in_step
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.workshop import breaches, means, rule_form, saved_sets
from rulefront.errors import InputError
from rulefront.runs.store import Run
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.pins import named_apart
from rulefront.views.cards import card, cards_html
from rulefront.views.wording import PART_TITLES, pin_names
from rulefront.views.words.workshop import WORKSHOP_WORDS


def show(run: Run, context: Context, pins: Sequence[Solution]) -> None:
    draft, comparison = in_step(current_draft(run)), loading.comparison_of(run)
    _toolbar(run, draft, pins, comparison.own)
    solution = problem = None
    try:
        if draft.text.strip():
            solution = named_apart(comparison, context.own_solution(draft.text, state.view().looks.get("name", "")))
    except InputError as error:
        problem = str(error)
    editor, figures = st.columns([6, 5], gap="medium")
    with editor:
        with state.looks().tabs("editor", {"As text": False, "In a form": True}) as in_form:
            if in_form:
                rule_form.show(draft, context, solution, broken=problem is not None)
            else:
                _text_editor(draft, context, solution)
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


def _toolbar(run: Run, draft: TypedText, pins: Sequence[Solution], saved: Sequence[Solution]) -> None:
    def copy(solution: Solution) -> None:
        draft.write(solution.text)
        draft.rule = 0
        state.looks().set("copied", solution.id)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for name, solution in zip(pin_names(pins, layout.literal), pins, strict=True):
            st.button(f"Copy {name}", icon=":material/content_copy:", on_click=copy, args=(solution,))
        saved_sets.show(run, saved, copy)
        st.space("stretch")
        st.button("Clear", on_click=draft.write, args=("",), disabled=not draft.text)
        st.button("Undo", icon=":material/undo:", on_click=draft.undo, disabled=not draft.earlier)
        st.button("Redo", icon=":material/redo:", on_click=draft.redo, disabled=not draft.undone)


def _text_editor(draft: TypedText, context: Context, solution: Solution | None) -> None:
    words = WORKSHOP_WORDS[context.table.task]
    st.text_area(
        "Rules",
        draft.text,
        height=300,
        label_visibility="collapsed",
        placeholder=words.placeholder,
        **fields.watch("rule_text", draft.text, draft.write),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Leaving the text area is what applies it; the button gives the user somewhere to click.
        st.button("Apply", icon=":material/check:")
        st.caption("Or press Ctrl+Enter. Rule-set JSON can be pasted too.")
        means.for_all(draft, context, None if solution is None else solution.ruleset)
    with st.expander("How to write rules"):
        st.markdown(words.grammar)


def _figures(run: Run, context: Context, solution: Solution) -> None:
    parts = ["train", *(part for part in run.settings.design.held_out_parts if part != "test")]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        looks = state.looks()
        typed = looks.text(st.text_input, "name", "Name", max_chars=60, placeholder=saved_sets.name_of(solution))
        if st.button("Save and pin", type="primary", icon=":material/keep:"):
            pinning.save_and_pin(run, solution, keep=looks.texts.get("copied"))
            looks.set("name", None)
            layout.go_to("rules")
    if typed.strip() not in ("", name := saved_sets.name_of(solution)):
        layout.notice("info", f'Another saved set is called "{typed.strip()}", so this one will be "{name}".')
    found = list(context.problem.constraints.breaches(solution.ruleset))
    if context.problem.constraints:
        breaches.show(found, run.settings)
    layout.notice("warning", *(note for note in solution.notes if not any(each.sentence in note for each in found)))
    if recounted := WORKSHOP_WORDS[run.settings.task].recounted:
        st.caption(recounted)
    titles = {part: PART_TITLES[part] for part in parts}
    part = "train"
    if len(parts) > 1:
        part = looks.one(st.segmented_control, "edited_part", "Coverage", titles, part, label_visibility="collapsed")
    st.html(cards_html([card(solution, str(part))], run.settings))
    st.caption("The test figure appears once the set is pinned, so that edits are not fitted to the test rows.")
