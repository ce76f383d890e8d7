"""What a visitor is looking at: ids and small choices only. The address carries it, so a reload restores it."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import streamlit as st

from rulefront.dashboard.shell.fields import Form
from rulefront.data.codes import codes_flag, codes_from_flags
from rulefront.errors import InputError
from rulefront.reading.sheet import InputFile, ReadOptions
from rulefront.runs.store import Store

# By their names in the address, the fields that hold one text, and those that hold texts by name.
_SINGLE = {"run": "run", "benchmark": "benchmark", "data": "source", "key": "key"}
_SINGLE |= {name: name for name in ("target", "task", "group", "time", "weight")}
_NAMED = {"read": "reading", "goal": "goal", "train": "training", "view": "looks", "plan": "plan"}


@dataclass
class TableChoices:
    """What belongs to one table. A choice for a column that is absent, or is the target, waits until it applies."""

    target: str | None = None
    # What the user says that this target holds. None leaves it to the guess.
    task: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    reading: dict[str, str] = field(default_factory=dict)
    codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    # The columns that divide the rows. An empty group says that no rows belong together.
    group: str | None = None
    time: str | None = None
    # An empty weight undoes a file's own.
    weight: str | None = None
    # The Train page's answers: the goal with its constraints, and the methods with their settings.
    goal: dict[str, str] = field(default_factory=dict)
    training: dict[str, str] = field(default_factory=dict)


@dataclass
class View(TableChoices):
    """`source` is "sample:NAME", "upload:ID" or "run:ID". `pins` is None until they are settled for the run."""

    source: str | None = None
    run: str | None = None
    pins: list[str] | None = None
    # How the run is looked at: axes, alpha, filters, tabs and the like.
    looks: dict[str, str] = field(default_factory=dict)
    benchmark: str | None = None
    # The Benchmark page's answers, which may concern several tables.
    plan: dict[str, str] = field(default_factory=dict)
    # From a link to another visitor's run.
    key: str | None = None
    # These last only as long as the tab: each table that was left, with its run, and the looks of each run.
    tables_left: dict[str, tuple[dict[str, Any], str | None]] = field(default_factory=dict)
    runs_left: dict[str | None, dict[str, str]] = field(default_factory=dict)

    def choose_source(self, source: str | None) -> None:
        """A table's choices and its run are put away with it, and come back with it."""
        if self.source is not None:
            self.tables_left[self.source] = {name: getattr(self, name) for name in vars(TableChoices())}, self.run
        choices, run_id = self.tables_left.pop(str(source), (vars(TableChoices()), None))
        vars(self).update(choices, source=source)
        self.open_run(run_id)

    def open_run(self, run_id: str | None) -> None:
        self.runs_left[self.run] = self.looks
        self.run, self.pins, self.looks = run_id, None, self.runs_left.pop(run_id, {})

    def open_with_table(self, run_id: str) -> None:
        """The table's choices start as the run's own, which `loading` fills in when they are first needed."""
        self.choose_source(f"run:{run_id}")
        vars(self).update(vars(TableChoices()))
        self.open_run(run_id)

    def mend_source(self) -> None:
        """Where the table is not at hand, take the open run's. A link names the upload that its sender had open."""
        if self.source is None or not can_read(self.source):
            own = f"run:{self.run}"
            vars(self).update(vars(TableChoices()), source=own if self.run and can_read(own) else None)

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
        given: dict[str, Any] = {own: query.get(name) for name, own in _SINGLE.items()}
        given |= {own: dict(_pairs(query.get_all(name))) for name, own in _NAMED.items()}
        st.session_state["view"] = opened = View(
            kinds={column: kind for kind, column in _pairs(query.get_all("kind"))},
            codes=_codes(query.get_all("codes")),
            # A lone empty pin says that all were unpinned.
            pins=query.get_all("pin") or None,
            **given,
        )
        if opened.run or opened.benchmark:
            opened.mend_source()
    return st.session_state["view"]


def looks() -> Form:
    return Form("view", view().looks)


def goal() -> Form:
    return Form("goal", view().goal)


def training() -> Form:
    return Form("train", view().training)


def benchmarking() -> Form:
    return Form("plan", view().plan)


def can_read(source: str | None) -> bool:
    """False for an upload or a run that is gone, or is another visitor's."""
    kind, _, name = (source or "").partition(":")
    if kind != "run":
        return kind != "upload" or Store().has_upload(name)
    try:
        return Store().run(name).kind == "comparison"
    except InputError:
        return False


def address() -> dict[str, list[str]]:
    current = view()
    wanted = {name: [value] for name, own in _SINGLE.items() if (value := getattr(current, own)) is not None}
    if not (current.run or current.benchmark):
        wanted.pop("key", None)
    repeated = {
        "pin": [""] if current.pins == [] else current.pins,
        "kind": [f"{kind}:{column}" for column, kind in current.kinds.items()],
        "codes": [codes_flag(column, codes) for column, codes in current.codes.items()],
    }
    repeated |= {name: [":".join(pair) for pair in getattr(current, own).items()] for name, own in _NAMED.items()}
    return wanted | {name: values for name, values in repeated.items() if values}


def write_address() -> None:
    if (wanted := address()) != {name: st.query_params.get_all(name) for name in st.query_params}:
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
