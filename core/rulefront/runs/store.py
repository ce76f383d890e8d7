"""Runs and their state: comparisons and benchmarks alike. What they find is in `results`."""

import json
import secrets
import sqlite3
import time
import weakref
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from filelock import FileLock, Timeout

from rulefront.data.table import Table
from rulefront.errors import InputError, unknown_name
from rulefront.runs.database import StoreError, connect, home_folder
from rulefront.search.basis import Basis, packed, unpacked
from rulefront.search.context import package_versions
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings
from rulefront.validation.partition import PARTS, Split

Status: TypeAlias = Literal["waiting", "starting", "running", "finished", "stopped", "interrupted"]

ENSEMBLE_STEP = "ensemble"
UPLOAD_GONE = "That upload is no longer kept. Please upload the file again."
_SECONDS_TO_START = 60
_SECONDS_TO_KEEP_UPLOADS = 24 * 3600


@dataclass(frozen=True)
class RunStep:
    """A part of a run that has its own progress bar: the ensemble, a method, or a benchmark's table."""

    name: str
    state: Literal["waiting", "running", "finished", "failed"]
    done: int
    total: int
    message: str


@dataclass(frozen=True)
class TableFacts:
    name: str
    target: str
    rows: int


@dataclass(frozen=True)
class Run:
    """`revision` grows whenever results change. `plan` is a benchmark's repeats; `draft` the Workshop's text.

    `editable` is false for a visitor who has only its link. `place` counts from 1 in the queue, if it waits.
    """

    id: str
    kind: Literal["comparison", "benchmark"]
    name: str
    created: float
    status: Status
    status_since: float
    message: str
    stop_requested: bool
    revision: int
    settings: Settings
    plan: dict[str, Any]
    versions: dict[str, str]
    pins: list[str] | None
    notes: str
    draft: str
    tables: tuple[TableFacts, ...]
    steps: tuple[RunStep, ...]
    editable: bool = True
    place: int | None = None

    @property
    def active(self) -> bool:
        return self.status in ("waiting", "starting", "running")

    @property
    def resumable(self) -> bool:
        return not self.active and (self.status != "finished" or any(s.state == "failed" for s in self.steps))


class Store:
    """One connection, for one thread. Opening one is cheap.

    For a `visitor` it lists and alters only that visitor's runs, and reads any other by its whole id.
    `Store()` is for whoever `current_visitor` names, so that no page can forget to say who is asking.
    """

    current_visitor: ClassVar[Callable[[], str | None]] = lambda: None

    def __init__(
        self, home: Path | None = None, visitor: str | None = None, *, db: sqlite3.Connection | None = None
    ) -> None:
        self.home = home or home_folder()
        self.visitor = visitor if home or visitor else Store.current_visitor()
        self.db = db or connect(self.home)
        self._writing = False
        weakref.finalize(self, self.db.close)

    @contextmanager
    def writing(self, run_id: str | None = None) -> Iterator[None]:
        """One transaction, which any inside it joins. Refused if it is to alter another visitor's run."""
        if run_id is not None and self.visitor is not None and not self._editable(self._row(run_id)):
            raise InputError("This run was shared with you, so you cannot change it. Make your own copy first.")
        if self._writing:
            yield
            return
        self._writing = True
        try:
            with self.db:
                yield
        except sqlite3.Error as error:
            raise StoreError(f"The run store could not be written to: {error}.") from error
        finally:
            self._writing = False

    def create(
        self,
        kind: str,
        name: str,
        settings: Settings,
        tables: Sequence[Table],
        *,
        problem: Problem | None = None,
        basis: Basis | None = None,
        plan: Mapping[str, Any] | None = None,
    ) -> str:
        """A new run, in the state "starting". A comparison's split is stored, so that no change can move a row."""
        run_id, now = new_id(), time.time()
        versions = json.dumps(package_versions())
        split, groups = (_packed(problem), packed(problem.dataset.groups)) if problem else (None, None)
        rows = [
            (run_id, i, t.name, t.target, len(t.frame), split, t.to_bytes(), groups, basis and basis.to_json())
            for i, t in enumerate(tables)
        ]
        with self.writing():
            self.db.execute(
                "INSERT INTO runs (id, kind, name, created, status, status_since, settings, plan, versions, owner) "
                "VALUES (?, ?, ?, ?, 'starting', ?, ?, ?, ?, ?)",
                (run_id, kind, name, now, now, settings.to_json(), json.dumps(plan or {}), versions, self.visitor),
            )
            self.db.executemany("INSERT INTO run_tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return run_id

    def run(self, run_id: str) -> Run:
        row = self._row(run_id)
        status = row["status"]
        overdue = status == "starting" and time.time() - row["status_since"] > _SECONDS_TO_START
        if (status == "running" or overdue) and not self.has_worker(run_id):
            # The worker may have ended properly since the row was read.
            row = self._row(run_id)
            status = "interrupted" if row["status"] == status else row["status"]
        tables = self.db.execute("SELECT name, target, rows FROM run_tables WHERE run = ? ORDER BY position", (run_id,))
        steps = self.db.execute(
            "SELECT name, state, done, total, message FROM steps WHERE run = ? ORDER BY rowid", (run_id,)
        )
        decoded = {name: json.loads(row[name] or "null") for name in ("plan", "versions", "pins")}
        decoded |= {
            "status": status,
            "settings": Settings.from_json(row["settings"]),
            "stop_requested": bool(row["stop_requested"]),
            "editable": self._editable(row),
            "draft": row["draft"] if self._editable(row) else "",
            "place": self._place(row) if status == "waiting" else None,
        }
        facts = dict(row) | decoded
        del facts["owner"]
        return Run(**facts, tables=tuple(TableFacts(*t) for t in tables), steps=tuple(RunStep(*s) for s in steps))

    def runs(self) -> list[Run]:
        """Newest first."""
        return [self.run(run_id) for run_id in self._listed()]

    def ids_with_status(self, status: Status) -> list[str]:
        """Everybody's, by what was last written, the longest in that state first."""
        query = "SELECT id FROM runs WHERE status = ? ORDER BY status_since, rowid"
        return [row["id"] for row in self.db.execute(query, (status,))]

    def find(self, prefix: str) -> Run:
        """The run whose id starts so."""
        ids = self._listed()
        matches = [run_id for run_id in ids if run_id.startswith(prefix)]
        if len(matches) != 1:
            raise InputError(f'Several runs start with "{prefix}".' if matches else unknown_name("run", prefix, ids))
        return self.run(matches[0])

    def table(self, run_id: str, position: int = 0) -> Table:
        return Table.from_bytes(self.table_bytes(run_id, position))

    def table_bytes(self, run_id: str, position: int = 0) -> bytes:
        query = "SELECT content FROM run_tables WHERE run = ? AND position = ?"
        return bytes(self.db.execute(query, (run_id, position)).fetchone()[0])

    def split(self, run_id: str) -> Split:
        rows, content = self.db.execute("SELECT rows, split FROM run_tables WHERE run = ?", (run_id,)).fetchone()
        part_of_row = np.frombuffer(zlib.decompressobj().decompress(content, rows + 1), dtype=np.uint8)
        return Split(*(np.flatnonzero(part_of_row == part) for part in range(len(PARTS))))

    def groups(self, run_id: str) -> np.ndarray | None:
        return unpacked(self.db.execute("SELECT groups FROM run_tables WHERE run = ?", (run_id,)).fetchone()[0])

    def basis(self, run_id: str) -> Basis:
        return Basis.from_json(self.db.execute("SELECT basis FROM run_tables WHERE run = ?", (run_id,)).fetchone()[0])

    def rename(self, run_id: str, name: str) -> None:
        if not name.strip():
            raise InputError("A run's name cannot be empty.")
        self._update(run_id, name=name.strip())

    def set_pins(self, run_id: str, pins: Sequence[str]) -> None:
        self._update(run_id, pins=json.dumps(pins))

    def set_notes(self, run_id: str, notes: str) -> None:
        self._update(run_id, notes=notes)

    def set_draft(self, run_id: str, draft: str) -> None:
        """A draft on another visitor's run is not kept."""
        if self._editable(self._row(run_id)):
            self._update(run_id, draft=draft)

    def set_status(self, run_id: str, status: Status, message: str = "") -> None:
        self._update(run_id, status=status, status_since=time.time(), message=message)

    def move(self, run_id: str, before: Status, after: Status) -> bool:
        """Change the status, unless someone else has been quicker."""
        query = "UPDATE runs SET status = ?, status_since = ? WHERE id = ? AND status = ?"
        with self.writing(run_id):
            return bool(self.db.execute(query, (after, time.time(), run_id, before)).rowcount)

    def set_message(self, run_id: str, message: str) -> None:
        self._update(run_id, message=message)

    def request_stop(self, run_id: str) -> None:
        """A waiting run has no worker to ask, and stops at once."""
        with self.writing(run_id):
            self._update(run_id, stop_requested=True)
            self.move(run_id, "waiting", "stopped")

    def stop_requested(self, run_id: str) -> bool:
        return bool(self._row(run_id)["stop_requested"])

    def reopen(self, run: Run, settings: Settings) -> None:
        """Make an idle run ready for a worker again, perhaps with more methods or trials."""
        with self.writing(run.id):
            # The time of its status shows whether someone else has reopened it since it was read.
            changed = self.db.execute(
                "UPDATE runs SET settings = ?, stop_requested = 0, status = 'starting', status_since = ?, message = '' "
                "WHERE id = ? AND status_since = ? AND NOT ?",
                (settings.to_json(), time.time(), run.id, run.status_since, run.active),
            )
        if not changed.rowcount:
            raise InputError("This run is still going.")

    def set_step(
        self, run_id: str, name: str, state: str, done: int | None = None, total: int | None = None, message: str = ""
    ) -> None:
        """Add or update a step. Counts that are not given stay."""
        with self.writing(run_id):
            self.db.execute(
                "INSERT INTO steps VALUES (:run, :name, :state, coalesce(:done, 0), coalesce(:total, 0), :message) "
                "ON CONFLICT (run, name) DO UPDATE SET state = :state, message = :message, "
                "done = coalesce(:done, done), total = coalesce(:total, total)",
                {"run": run_id, "name": name, "state": state, "done": done, "total": total, "message": message},
            )

    def delete(self, run_id: str) -> None:
        """Remove a run with its table and results."""
        with self.writing(run_id):
            if self.run(run_id).active:
                raise InputError("This run is still going. Stop it before deleting it.")
            self.db.execute("DELETE FROM runs WHERE id = ?", (run_id,))
        for path in (self.lock_path(run_id), self.log_path(run_id)):
            path.unlink(missing_ok=True)

    def lock_path(self, run_id: str) -> Path:
        """A worker holds this lock while it lives; the system frees it however the worker ends."""
        return self.home / "locks" / f"{run_id}.lock"

    def log_path(self, run_id: str) -> Path:
        return self.home / "logs" / f"{run_id}.log"

    def has_worker(self, run_id: str) -> bool:
        try:
            # One look at a time, or two onlookers would take each other for the worker.
            with FileLock(self.home / "locks" / "looking.lock"), FileLock(self.lock_path(run_id), timeout=0):
                return False
        except Timeout:
            return True

    def add_upload(self, name: str, content: bytes) -> str:
        """Keep an uploaded file for a day, so that it outlives a reload. A run has its own copy of the table."""
        upload_id, now = new_id(), time.time()
        with self.writing():
            self.db.execute("DELETE FROM uploads WHERE created < ?", (now - _SECONDS_TO_KEEP_UPLOADS,))
            self.db.execute(
                "INSERT INTO uploads VALUES (?, ?, ?, ?)", (self._upload_key(upload_id), name, now, content)
            )
        return upload_id

    def has_upload(self, upload_id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM uploads WHERE id = ?", (self._upload_key(upload_id),)).fetchone())

    def upload(self, upload_id: str) -> tuple[str, bytes]:
        query = "SELECT name, content FROM uploads WHERE id = ?"
        row = self.db.execute(query, (self._upload_key(upload_id),)).fetchone()
        if row is None:
            raise InputError(UPLOAD_GONE)
        return row["name"], row["content"]

    def _upload_key(self, upload_id: str) -> str:
        """The id alone, which a link may carry, does not find another visitor's upload."""
        return upload_id if self.visitor is None else f"{self.visitor}/{upload_id}"

    def _listed(self) -> list[str]:
        query = "SELECT id FROM runs WHERE :visitor IS NULL OR owner = :visitor ORDER BY created DESC"
        return [row["id"] for row in self.db.execute(query, {"visitor": self.visitor})]

    def _editable(self, row: sqlite3.Row) -> bool:
        return self.visitor is None or row["owner"] == self.visitor

    def _place(self, row: sqlite3.Row) -> int:
        query = "SELECT count(*) FROM runs WHERE status = 'waiting' AND status_since < ?"
        return int(self.db.execute(query, (row["status_since"],)).fetchone()[0]) + 1

    def _row(self, run_id: str) -> sqlite3.Row:
        row = self.db.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
        if row is None:
            raise InputError("There is no such run here. It may have been deleted.")
        return row

    def _update(self, run_id: str, **values: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with self.writing(run_id):
            self.db.execute(f"UPDATE runs SET {assignments} WHERE id = ?", (*values.values(), run_id))


def new_id() -> str:
    """Too long to guess, because on a shared server a run's id is the permission to read it."""
    return secrets.token_hex(12)


def _packed(problem: Problem) -> bytes:
    part_of_row = np.full(len(problem.dataset), len(PARTS), dtype=np.uint8)
    for number, part in enumerate(PARTS):
        part_of_row[getattr(problem.split, part)] = number
    return zlib.compress(part_of_row.tobytes())
