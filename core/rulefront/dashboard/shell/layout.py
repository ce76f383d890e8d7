"""The frame of every page. User text goes through these helpers, since Streamlit would read it as Markdown."""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rulefront.dashboard.shell import fields, state, visitors
from rulefront.dashboard.shell.navigation import ASSETS, PAGES, ensure_navigation, page_path
from rulefront.errors import InputError
from rulefront.runs.store import Run
from rulefront.views.markup import STYLE, render, spreadsheet_csv
from rulefront.views.palette import NEUTRAL
from rulefront.views.wording import run_facts

_Content: TypeAlias = pd.DataFrame | Callable[[], str | bytes]

_STYLE = STYLE + (ASSETS / "page.css").read_text(encoding="utf-8")
_SCRIPTS = {name: (ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in ("history", "download")}
_PLOT_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    colour: str
    value: str
    remark: str = ""


@contextmanager
def page() -> Iterator[None]:
    ensure_navigation()
    fields.take_changes()
    apply_style()
    run_in_browser(_SCRIPTS["history"])
    # The top bar's links clear the address, and a slow page may be reloaded before it has ended.
    state.write_address()
    with errors_shown():
        yield
    state.write_address()


def apply_style() -> None:
    # Dialogs and popovers are drawn outside the element that carries the theme's colour scheme.
    overlays = '[data-testid="stDialog"], [data-testid="stPopoverBody"]'
    st.html(f"<style>{_STYLE}{overlays} {{ color-scheme: {st.context.theme.type or 'light'}; }}</style>")


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notice("error", str(error))


def heading(title: str, lead: str, run: Run | None = None) -> None:
    st.html(render("page", "heading", title, lead, run and (run.name, run_facts(run))))


def titled(title: str, detail: str) -> None:
    st.html(render("page", "titled", title, detail))


def say(text: str) -> None:
    st.html(render("page", "say", text))


def notice(tone: Literal["info", "warning", "error"], *texts: str) -> None:
    if texts:
        st.html(render("page", "notice", tone, texts))


def tiles(figures: dict[str, str]) -> None:
    st.html(render("page", "tiles", figures))


def bars(rows: Sequence[Bar]) -> None:
    if rows:
        st.html(render("page", "bars", rows))


def panel(name: str, **options: Any) -> Any:
    return st.container(border=True, key=f"panel_{name}", **options)


def chart(figure: Any, key: str, **options: Any) -> None:
    clear = "rgba(0,0,0,0)"
    figure.update_layout(paper_bgcolor=clear, plot_bgcolor=clear, modebar={"bgcolor": clear, "color": NEUTRAL})
    st.plotly_chart(figure, key=key, config=_PLOT_CONFIG, **options)


def link(name: str, label: str, primary: bool = False, **options: Any) -> None:
    """A button that leads to another page."""
    icon = f":material/{PAGES[name][1]}:"
    if st.button(label, icon=icon, type="primary" if primary else "secondary", **options):
        go_to(name)


def go_to(name: str) -> None:
    # A poll that the browser sent from the page being left would wait for the next page to end, and then replace it
    # with the old page, empty. Streamlit drops the polls of fragments that it does not know.
    if context := get_script_run_ctx():
        context.fragment_storage.clear()
    st.switch_page(page_path(name), query_params=state.address())


def start_here(problem: str) -> None:
    notice("info", f"{problem} Upload a table or choose a sample to begin.")
    link("data", "Choose a table", primary=True)


def download(label: str, content: _Content, file_name: str, **options: Any) -> None:
    """The file is made when the button is clicked. A frame becomes CSV, with the BOM that Excel needs for UTF-8."""

    made = visitors.on_their_behalf(lambda: _file(content))
    st.download_button(label, made, file_name, _unique_type(), on_click="ignore", icon=":material/download:", **options)


def _unique_type() -> str:
    """Streamlit knows a large file by its type, its length and three samples, and would serve an older look-alike."""
    return f"application/octet-stream; copy={secrets.token_hex(8)}"


def _file(content: _Content) -> str | bytes:
    return spreadsheet_csv(content).encode("utf-8-sig") if isinstance(content, pd.DataFrame) else content()


def download_as_typed(label: str, content: _Content, file_name: str, **options: Any) -> None:
    """For a page with text fields. `download` asks for its file apart from the script, and so races with their text.

    This click reaches the script together with the text. The browser is then told to fetch what the script made.
    """
    # The request and its file outlast this script run, which the next interaction may cut short at any point.
    wanted, name = st.session_state.setdefault("wanted_file", {}), (label, file_name)
    st.button(label, icon=":material/download:", on_click=lambda: wanted.update(name=name, made=None), **options)
    if wanted.get("name") != name:
        return
    if wanted["made"] is None:
        try:
            wanted["made"] = f"made_{secrets.token_hex(8)}", _file(content), _unique_type()
        except InputError as error:
            wanted.clear()
            return notice("error", str(error))
    key, made, file_type = wanted["made"]
    st.download_button("Made", made, file_name, file_type, key=key, on_click="ignore")
    run_in_browser(_SCRIPTS["download"].replace("KEY", key))


def run_in_browser(script: str) -> None:
    st.html(f'<div class="rf-script"></div><script>{script}</script>', unsafe_allow_javascript=True)


def literal(text: str) -> str:
    """User text for a widget's label: a code span, inside which Markdown does nothing."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"
