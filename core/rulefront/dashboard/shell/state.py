"""What a visitor is looking at: ids and small choices only. The address carries it, so a reload restores it."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import streamlit as st

from rulefront.data.codes import codes_flag, codes_from_flags
from rulefront.errors import InputError
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.metrics.limits import Limits
from rulefront.reading.sheet import InputFile, ReadOptions
from rulefront.runs.store import Store


@dataclass
class View:
    """`source` is "sample:NAME" or "upload:ID". `pins` is None until they are settled for the run."""

    source: str | None = None
    target: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    reading: dict[str, str] = field(default_factory=dict)
    codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    # The columns that divide the rows. An empty group says that no rows belong together.
    group: str | None = None
    time: str | None = None
    # An empty weight undoes a file's own.
    weight: str | None = None
    # The answers to the Train page's first question.
    goal: dict[str, str] = field(default_factory=dict)
    run: str | None = None
    pins: list[str] | None = None
    benchmark: str | None = None
    # From a link to another visitor's run.
    key: str | None = None
    # These last only as long as the tab.
    limits: Limits = field(default_factory=Limits)
    alpha: float = DEFAULT_ALPHA
    previewed: str | None = None
    awaiting_run: bool = False

    def choose_source(self, source: str | None) -> None:
        self.source, self.target, self.kinds, self.reading = source, None, {}, {}
        self.codes = {}
        self.group = self.time = self.weight = None
        self.goal = {}

    def open_run(self, run_id: str | None, awaiting: bool = False) -> None:
        """If `awaiting`, the Train page moves on to the fronts when the run ends."""
        self.run, self.pins, self.previewed, self.awaiting_run = run_id, None, None, awaiting
        self.limits, self.alpha = Limits(), DEFAULT_ALPHA

    def read_options(self) -> ReadOptions:
        chosen: dict[str, Any] = {option.name: self.reading.get(option.name) for option in fields(ReadOptions)}
        row = self.reading.get("header_row", "")
        chosen["header_row"] = int(row) if row.isdecimal() else None
        return ReadOptions(**chosen)

    def second_file(self, upload: Any) -> InputFile:
        """It is taken to be spelled as the first was, but not to be laid out alike."""
        options = ReadOptions(encoding=self.reading.get("encoding"), decimal=self.reading.get("decimal"))
        return InputFile(upload.getvalue(), options, upload.name)


def view() -> View:
    if "view" not in st.session_state:
        query = st.query_params
        st.session_state["view"] = View(
            source=query.get("data"),
            target=query.get("target"),
            kinds={column: kind for kind, column in _pairs(query.get_all("kind"))},
            reading=dict(_pairs(query.get_all("read"))),
            codes=_codes(query.get_all("codes")),
            group=query.get("group"),
            time=query.get("time"),
            weight=query.get("weight"),
            goal=dict(_pairs(query.get_all("goal"))),
            run=query.get("run"),
            pins=query.get_all("pin") or None,
            benchmark=query.get("benchmark"),
            key=query.get("key"),
        )
        opened = st.session_state["view"]
        if (opened.run or opened.benchmark) and not can_read(opened.source):
            # A link to a run also names the upload that its sender had open.
            opened.choose_source(None)
    return st.session_state["view"]


def can_read(source: str | None) -> bool:
    """False for an upload that has expired, or is another visitor's."""
    kind, _, name = (source or "").partition(":")
    return kind != "upload" or Store().has_upload(name)


def write_address() -> None:
    current = view()
    single = {"run": current.run, "benchmark": current.benchmark, "data": current.source, "target": current.target}
    single |= {"group": current.group, "time": current.time, "weight": current.weight}
    single["key"] = current.key if current.run or current.benchmark else None
    wanted = {name: [value] for name, value in single.items() if value is not None}
    repeated = {
        "pin": current.pins,
        "kind": [f"{kind}:{column}" for column, kind in current.kinds.items()],
        "codes": [codes_flag(column, codes) for column, codes in current.codes.items()],
        "goal": [f"{question}:{answer}" for question, answer in current.goal.items()],
        "read": [f"{option}:{value}" for option, value in current.reading.items()],
    }
    wanted |= {name: values for name, values in repeated.items() if values}
    # Each write is an entry in the browser's history.
    if wanted != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(wanted)


def _codes(texts: list[str]) -> dict[str, tuple[float, ...]]:
    """An entry that was spoilt in the address is left out, and the others stay."""
    found: dict[str, tuple[float, ...]] = {}
    for text in texts:
        with suppress(InputError):
            found |= codes_from_flags([text])
    return found


def _pairs(texts: list[str]) -> list[tuple[str, str]]:
    return [(first, second) for first, _, second in (text.partition(":") for text in texts)]
