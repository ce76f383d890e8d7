"""Giving a run's link to someone, and what they see when they follow it."""

from urllib.parse import urljoin

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.shell.draft import current_draft
from rulefront.runs.run_file import copy_run
from rulefront.runs.store import Run, Store


@st.dialog("Share this run")
def show_link(run: Run) -> None:
    layout.titled(
        run.name, "Anyone with this link can read the run, its table included, and copy it. They cannot change yours."
    )
    link = st.empty()
    with layout.errors_shown():
        store = Store()
        if st.button(
            "Withdraw this link", icon=":material/link_off:", help="Copies that others have made stay theirs."
        ):
            store.withdraw_link(run.id)
            layout.notice("info", "The old link no longer works. The one above is new, and nobody has it yet.")
        page = f"benchmark?benchmark={run.id}" if run.kind == "benchmark" else f"fronts?run={run.id}"
        if key := store.link_key(run.id):
            page += f"&key={key}"
        link.code(urljoin(st.context.url or "", page), language=None, wrap_lines=True)


def tell_if_shared(run: Run) -> None:
    if run.editable:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        layout.notice("info", "This run was shared with you. Look around freely: nothing you do here changes it.")
        if st.button(
            "Make my own copy",
            icon=":material/content_copy:",
            disabled=run.active,
            help="Once it has ended." if run.active else "To keep pins, notes and edited rules, or to train further.",
        ):
            _open_a_copy(run)


def _open_a_copy(run: Run) -> None:
    """What the visitor has pinned and typed so far comes along."""
    store, view = Store(), state.view()
    copy = store.run(copy_run(store, run.id))
    if run.kind == "benchmark":
        view.benchmark = copy.id
    else:
        view.run = copy.id
        view.source = f"run:{copy.id}" if view.source == f"run:{run.id}" else view.source
        current_draft(copy).write(current_draft(run).text)
        if view.pins is not None:
            store.set_pins(copy.id, view.pins)
    st.rerun()
