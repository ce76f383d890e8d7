"""The first screen: upload a table, or try a sample."""

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state, visitors
from rulefront.dashboard.widgets.run_progress import start_comparison
from rulefront.reading.formats import FORMATS
from rulefront.reading.samples import SAMPLES
from rulefront.runs.store import Store
from rulefront.search.settings import Settings
from rulefront.views.markup import render


def show() -> None:
    pitch, upload = st.columns([6, 5], gap="large", vertical_alignment="center")
    pitch.html(render("page", "hero"))
    with upload, layout.panel("upload"):
        st.subheader("Start with your table", anchor=False)
        st.file_uploader(
            f"{FORMATS}, zipped or not, with a row for each case and a column for its class or amount",
            key="upload",
            on_change=_keep_upload,
        )
        st.caption(
            "The table is kept on this server. Other visitors see it only if you give them a run's link."
            if visitors.server_is_shared()
            else "The table stays on the computer that runs Rulefront."
        )
        if left := next((source for source in reversed(state.view().tables_left) if state.can_read(source)), None):
            st.button(
                "Back to the last table", icon=":material/undo:", on_click=state.view().choose_source, args=(left,)
            )
    st.subheader("Or try a sample", anchor=False)
    for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES.values(), strict=True):
        with column, layout.panel(sample.name, height="stretch"):
            with st.container(height="stretch"):
                layout.titled(sample.title, f"{sample.description} {sample.rows:,} rows.")
            with st.container(horizontal=True, gap="xsmall"):
                compare = st.button(
                    "Compare", key=f"compare_{sample.name}", type="primary", icon=":material/play_arrow:"
                )
                look = st.button("Look first", key=f"look_{sample.name}")
        if compare or look:
            state.view().choose_source(f"sample:{sample.name}")
            if compare:
                start_comparison(loading.chosen_table()[0], Settings.given())
            st.rerun()
    st.caption(
        "The samples are from the UCI Machine Learning Repository (Kelly, Longjohn and Nottingham), under CC BY 4.0."
    )


def _keep_upload() -> None:
    if file := st.session_state["upload"]:
        with layout.errors_shown():
            state.view().choose_source(f"upload:{Store().add_upload(file.name, file.getvalue())}")
