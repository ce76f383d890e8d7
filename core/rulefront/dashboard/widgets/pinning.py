"""The two to four rule sets that the user has set aside to compare."""

import time
from collections.abc import Sequence

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.data.wording import counted
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import pin_names

MOST_PINS = len(PIN_LETTERS)


def pinned(run: Run, comparison: Comparison) -> list[Solution]:
    """Those in the address; else those last pinned in this run; else, once it has ended, its best picks."""
    view = state.view()
    if view.pins is None:
        view.pins = run.pins
    if view.pins is None and not run.active:
        view.pins = [solution.id for solution in comparison.best_picks()]
    if view.pins is not None:
        view.pins = [pin for pin in dict.fromkeys(view.pins) if pin in comparison.by_id][:MOST_PINS]
    return [comparison.by_id[pin] for pin in view.pins or ()]


def pins_or_guidance(run: Run, comparison: Comparison) -> list[Solution]:
    if not (pins := pinned(run, comparison)):
        layout.notice("info", "Nothing is pinned yet.")
        layout.link("fronts", "Pick from the fronts", primary=True)
    return pins


def pin(solution_id: str) -> None:
    """When all places are taken, the new pin takes the oldest one's letter."""
    view = state.view()
    view.previewed = solution_id
    pins = view.pins or []
    if solution_id in pins:
        return
    if len(pins) < MOST_PINS:
        set_pins([*pins, solution_id])
    else:
        oldest = min(pins, key=lambda pin: view.pinned_at.get(pin, 0))
        st.toast(f"Four sets fit side by side, so this one is the new {PIN_LETTERS[pins.index(oldest)]}.")
        set_pins([solution_id if pin == oldest else pin for pin in pins])
    view.pinned_at[solution_id] = time.time()


def unpin(solution_id: str) -> None:
    set_pins([pin for pin in state.view().pins or () if pin != solution_id])


def set_pins(pins: list[str]) -> None:
    """On another visitor's run they are kept in the address only."""
    view = state.view()
    store, before = Store(), view.pins or []
    view.pins = pins
    run = store.run(str(view.run))
    if not run.editable:
        return
    if pins[: len(before)] != before and run.notes:
        st.toast("The letters have changed. Check those in your notes for the report.", icon=":material/warning:")
    with layout.errors_shown():
        store.set_pins(run.id, pins)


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


def strip(pins: Sequence[Solution]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        layout.link("rules", "Read side by side", primary=True, disabled=not pins)
        unpin_buttons(pins)
        if pins:
            st.button("Unpin all", type="tertiary", on_click=set_pins, args=([],))
        else:
            st.caption("Nothing is pinned. Click a point to pin it.")
