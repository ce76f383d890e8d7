"""How a file was read, and the controls that correct it."""

from contextlib import suppress
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from rulefront.dashboard.data import codes, division
from rulefront.dashboard.shell import fields, layout, loading, state
from rulefront.data.schema import ColumnKind
from rulefront.data.summary import TableSummary
from rulefront.data.table import Table
from rulefront.errors import InputError, listing, unknown_name
from rulefront.reading.sheet import ReadOptions
from rulefront.reading.workbooks import sheet_names
from rulefront.runs.store import Store
from rulefront.service.stored_table import AnySheet, StoredSheet
from rulefront.views.target_overview import target_overview
from rulefront.views.wording import column_contents
from rulefront.views.words.forms import FORM_WORDS

_PREVIEW_ROWS = 200
_COLUMNS_IN_VIEW = 20
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar", " ": "space"}
_DECIMALS = {".": "1,234.5", ",": "1.234,5"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "iso-8859-15": "Western (ISO 8859-15)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
_ROLES = {
    "feature": "in rules",
    "group": "groups rows",
    "time": "orders rows",
    "weight": "weighs rows",
    "key": "key",
    "unused": "not used",
    "ignored": "kept out",
}
_HEADER_ROWS = {"0": "none"} | {str(row): f"in row {row}" for row in range(1, 101)}


def show() -> None:
    view = state.view()
    layout.heading("Was my file read properly?", "Check the target and the kind of each column. Then go on to train.")
    sheet = table = summary = basis = problem = None
    try:
        with st.container(key="occasional_absent"):
            sheet = loading.current_sheet()
            _tell_of_absent_columns(sheet)
        table, summary = loading.chosen_table()
        basis = loading.usual_division(table)[0]
    except InputError as error:
        problem = str(error)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if sheet is not None:
            _target_choice(sheet, table)
            _task_choice(table)
            _kept_out(sheet, table)
        if not str(view.source).startswith("run:"):
            _reading_options(sheet)
        st.button("Use another table", icon=":material/swap_horiz:", on_click=view.choose_source, args=(None,))
        layout.link("train", "Next: choose methods", primary=True, disabled=basis is None)
    if sheet is not None and (assumed := _as_assumed(sheet.assumed)):
        layout.say(f"Read with: {assumed}.")
    if isinstance(sheet, StoredSheet):
        layout.say("This is the table as the run stored it. A change here goes into the next run only.")
    if problem is not None:
        overruled = ["Check what the target is said to hold, above. Your other choices are kept."]
        layout.notice("error", problem, *overruled * (table is None and view.task is not None))
    if sheet is None:
        return
    layout.notice("warning", *(basis.warnings if basis else ()))
    layout.notice("info", *(summary or sheet).notices)
    codes.show(summary)
    left, right = st.columns([2, 3], gap="medium")
    with right:
        _column_kinds(sheet, table, summary)
    # Always drawn, so that the fields below keep their place.
    with left, st.container(key="occasional_overview"):
        if table is not None and summary is not None:
            with layout.panel("overview"):
                _overview(table, summary)
    with left:
        division.show(sheet, table, basis)
    st.subheader("The first rows", anchor=False)
    st.dataframe((table or sheet).frame.head(_PREVIEW_ROWS), hide_index=True, height=320, placeholder="")


def _tell_of_absent_columns(sheet: AnySheet) -> None:
    view = state.view()
    if view.target is not None and loading.chosen_target(sheet, view) is None:
        layout.notice("warning", f"{unknown_name('column', view.target, sheet.kinds)} Check the target.")
    named = filter(None, dict.fromkeys([*view.kinds, view.group, view.time, view.weight]))
    if gone := [name for name in named if name not in sheet.kinds]:
        layout.notice("warning", f"Read this way, the file has no column {listing(gone)}. Check your choices.")


def _target_choice(sheet: AnySheet, table: Table | None) -> None:
    view, names = state.view(), list(sheet.kinds)
    target = table.target if table else loading.chosen_target(sheet, view) or _default_target(sheet)

    def choose(name: str) -> None:
        view.target, view.task = name, None

    watched = fields.watch("target", target, choose, names)
    st.selectbox("Target: the column to predict", names, names.index(target), width=240, **watched)


def _task_choice(table: Table | None) -> None:
    """A choice that the target refuses stays lit, beside the reason."""
    view, titles = state.view(), {task: words.holds for task, words in FORM_WORDS.items()}
    current = table.task if table else {str(task): task for task in titles}.get(str(view.task))
    st.segmented_control(
        "It holds",
        list(titles),
        default=current,
        required=True,
        format_func=titles.__getitem__,
        help="Classes are names or codes, such as good and bad. Amounts are quantities, such as a price or a length of "
        "stay. Rulefront guesses from the values, and you can overrule it.",
        **fields.watch("task", current, partial(setattr, view, "task")),
    )


def _default_target(sheet: AnySheet) -> str:
    with suppress(InputError):
        return sheet.target_for()
    return list(sheet.kinds)[-1]


def _kept_out(sheet: AnySheet, table: Table | None) -> None:
    view = state.view()
    names = [name for name in sheet.kinds if table is None or name != table.target]
    ignored = [name for name, kind in view.kinds.items() if kind == "ignored" and name in names]

    def choose(chosen: list[str]) -> None:
        others = {name: kind for name, kind in view.kinds.items() if name not in ignored}
        view.kinds = others | dict.fromkeys(chosen, "ignored")

    help = "No rule will test these columns. You can still compare how their groups are treated, on the Rules page."
    st.multiselect(
        "Keep out of training",
        names,
        ignored,
        help=help,
        placeholder="No column",
        select_all=False,
        **fields.watch("kept_out", ignored, choose, names),
    )


def _as_assumed(assumed: ReadOptions) -> str:
    row = assumed.header_row
    phrases = (
        assumed.sheet and f'the sheet "{assumed.sheet}"',
        assumed.encoding and f"the encoding {_ENCODINGS.get(assumed.encoding, assumed.encoding.upper())}",
        assumed.separator and f"a {_SEPARATORS.get(assumed.separator, assumed.separator)} between columns",
        row is not None and (f"column names in row {row}" if row else "no column names"),
        assumed.decimal and f"numbers written as {_DECIMALS[assumed.decimal]}",
    )
    return "; ".join(phrase for phrase in phrases if phrase)


def _sheets_of_unread_file() -> tuple[str, ...]:
    """Where one sheet is refused, another can still be chosen."""
    with suppress(InputError):
        return sheet_names(Store().upload(str(state.view().source).removeprefix("upload:"))[1])
    return ()


def _reading_options(sheet: AnySheet | None) -> None:
    view = state.view()

    def option(name: str, label: str, choices: dict[str, str]) -> None:
        assumed = getattr(sheet.assumed, name) if sheet else None
        if sheet is not None and assumed is None:
            return
        current = view.reading.get(name)

        def choose(chosen: str | None) -> None:
            view.reading = {option: value for option, value in (view.reading | {name: chosen}).items() if value}

        # A link may carry a choice that is not on the list, and it must be possible to clear that too.
        choices = choices if current is None else choices | {current: choices.get(current, current)}
        placeholder = "Automatic" if assumed is None else f"Automatic: {choices.get(str(assumed), assumed)}"
        # "Automatic" is on the list, since a box that starts with a value cannot be cleared.
        titles = {"": placeholder} | choices
        watched = fields.watch(f"read_{name}", current or "", choose, titles)
        st.selectbox(label, list(titles), list(titles).index(current or ""), titles.__getitem__, **watched)

    with st.popover("How it was read", icon=":material/tune:"):
        if sheets := sheet.sheets if sheet else _sheets_of_unread_file():
            option("sheet", "Sheet", {name: name for name in sheets})
        else:
            option("encoding", "Encoding", _ENCODINGS)
            option("separator", "Separator", _SEPARATORS)
        option("header_row", "Column names", _HEADER_ROWS)
        option("decimal", "Numbers are written", _DECIMALS)


def _overview(table: Table, summary: TableSummary) -> None:
    target = target_overview(table, summary)
    layout.titled(table.name, target.lead)
    used = table.X.shape[1]
    gaps = sum(column.missing for column in summary.columns if column.role == "feature")
    share = gaps / (used * summary.rows)
    missing = "none" if not gaps else f"{share:.1%}" if share >= 0.001 else "<0.1%"
    layout.tiles({"rows": f"{summary.rows:,}", "columns used": f"{used:,}", **target.tile, "cells missing": missing})
    st.markdown(f"**{target.title}**")
    layout.bars(
        [
            layout.Bar(label, rows / target.full, colour, f"{rows:,} · {rows / summary.rows:.0%}")
            for label, rows, colour in target.bars
        ]
    )
    st.caption(target.caption)


def _column_kinds(sheet: AnySheet, table: Table | None, summary: TableSummary | None) -> None:
    view = state.view()
    names = [name for name in sheet.kinds if table is None or name != table.target]
    frame = pd.DataFrame({"Column": names, "Kind": [view.kinds.get(name, sheet.kinds[name]) for name in names]})
    if summary is not None:
        facts = {column.name: column for column in summary.columns}
        frame["Role"] = [_ROLES[facts[name].role] for name in names]
        frame["Missing"] = [facts[name].missing for name in names]
        frame["Contents"] = [column_contents(facts[name]) for name in names]
    key = f"kinds_{view.source}_{view.target}_{view.reading}_{view.kinds}"

    def keep_edits() -> None:
        edits = {names[row]: cells["Kind"] for row, cells in st.session_state.pop(key)["edited_rows"].items()}
        view.kinds = {
            name: kind for name, kind in (view.kinds | edits).items() if name not in edits or kind != sheet.kinds[name]
        }

    kind = st.column_config.SelectboxColumn("Kind", options=get_args(ColumnKind), required=True)
    fixed = ["Column", "Role", "Missing", "Contents"]
    height = 38 + 35 * min(len(frame), _COLUMNS_IN_VIEW)
    st.data_editor(
        frame,
        key=key,
        height=height,
        on_change=keep_edits,
        hide_index=True,
        disabled=fixed,
        column_config={"Kind": kind},
    )
    st.caption(
        "Double-click a kind to change it. Numbers that are really codes should be categorical; an ignored column is "
        "kept out of the rules."
    )
