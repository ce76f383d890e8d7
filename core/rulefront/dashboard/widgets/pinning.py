"""The two to four rule sets that the user has set aside to compare."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.shell.lens import Lens
from rulefront.data.wording import counted
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.service.pins import add_rules, current_pins, named_apart, named_solutions, with_pin
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import pin_names


def pinned(run: Run, comparison: Comparison) -> list[Solution]:
    view = state.view()
    view.pins = current_pins(run, comparison, view.pins)
    return named_solutions(comparison, view.pins)


def pins_or_guidance(run: Run, comparison: Comparison) -> list[Solution]:
    if not (pins := pinned(run, comparison)):
        layout.notice("info", "Nothing is pinned yet.")
        layout.link("fronts", "Pick from the fronts", primary=True)
    return pins


def pin(solution_id: str) -> None:
    view = state.view()
    state.looks().set("reading", solution_id)
    if solution_id not in (pins := view.pins or []):
        set_pins(with_pin(loading.comparison_of(Store().run(str(view.run))), pins, solution_id))


def save_and_pin(run: Run, solution: Solution, keep: str | None = None) -> None:
    """`keep` is a pin that must not give way to it."""
    solution = named_apart(loading.comparison_of(Store().run(run.id)), solution)
    _show(run, add_rules(Store(), run, solution, state.view().pins, keep))
    state.looks().set("reading", solution.id)


def unpin(solution_id: str) -> None:
    set_pins([pin for pin in state.view().pins or () if pin != solution_id])


def set_pins(pins: list[str]) -> None:
    """On another visitor's run they are kept in the address only."""
    store = Store()
    run = store.run(str(state.view().run))
    _show(run, pins)
    if run.editable:
        with layout.errors_shown():
            store.set_pins(run.id, pins)


def _show(run: Run, pins: list[str]) -> None:
    view = state.view()
    before, view.pins = view.pins or [], pins
    changed = [letter for letter, old, new in zip(PIN_LETTERS, before, pins, strict=False) if old != new]
    if len(before) == len(pins) == len(PIN_LETTERS) and changed:
        st.toast(f"Four sets fit side by side, so this one is the new {changed[0]}.")
    if pins[: len(before)] != before and run.notes and run.editable:
        st.toast("The letters have changed. Check those in your notes for the report.", icon=":material/warning:")


def unpin_buttons(pins: Sequence[Solution]) -> None:
    for name, solution in zip(pin_names(pins, layout.literal), pins, strict=True):
        label = f"{name}, {counted(solution.train.rules, 'rule')}"
        st.button(
            label,
            key=f"unpin_{solution.id}",
            icon=":material/close:",
            icon_position="right",
            help="Unpin",
            on_click=unpin,
            args=(solution.id,),
        )


def best_picks_button(chosen: Lens, **options: Any) -> None:
    best = [solution.id for solution in chosen.best_picks]
    hint = "By the axes, alpha and filters of the Fronts page. They replace the present pins."
    st.button("Pin the best automatic picks", help=hint, disabled=not best, on_click=set_pins, args=(best,), **options)


def strip(pins: Sequence[Solution], chosen: Lens) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        layout.link("rules", "Read side by side", primary=True, disabled=not pins)
        unpin_buttons(pins)
        best_picks_button(chosen, type="tertiary")
        if pins:
            st.button("Unpin all", type="tertiary", on_click=set_pins, args=([],))
        else:
            st.caption("Nothing is pinned. Click a point to pin it.")
