"""Runs and their state: comparisons and benchmarks alike. What they find is in `results`."""

import json
import secrets
import sqlite3
import time
import weakref
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from filelock import FileLock, Timeout

from rulefront.data.splits import PARTS, Split
from rulefront.data.table import Table
from rulefront.errors import InputError, unknown_name
from rulefront.runs.database import connect, home_folder
from rulefront.search.context import package_versions
from rulefront.search.settings import Settings

Status: TypeAlias = Literal["starting", "running", "finished", "stopped", "interrupted"]

ENSEMBLE_STEP = "ensemble"
_SECONDS_TO_START = 60
_SECONDS_TO_KEEP_UPLOADS = 24 * 3600


@dataclass(frozen=True)
class Step:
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
    """`revision` grows whenever results change. `plan` is a benchmark's repeats; `draft` the Workshop's text."""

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
    steps: tuple[Step, ...]

    @property
    def active(self) -> bool:
        return self.status in ("starting", "running")

    @property
    def resumable(self) -> bool:
        return not self.active and (self.status != "finished" or any(s.state == "failed" for s in self.steps))


class Store:
    """One connection, for one thread. Opening one is cheap."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = home or home_folder()
        self.db = connect(self.home)
        weakref.finalize(self, self.db.close)

    def create(
        self,
        kind: str,
        name: str,
        settings: Settings,
        tables: Sequence[Table],
        *,
        split: Split | None = None,
        plan: Mapping[str, Any] | None = None,
    ) -> str:
        """A new run, in the state "starting". The split is stored so that no later change can move a row."""
        run_id, now = secrets.token_hex(8), time.time()
        versions = json.dumps(package_versions())
        rows = [
            (run_id, i, t.name, t.target, len(t.frame), split and _packed(split), t.to_bytes())
            for i, t in enumerate(tables)
        ]
        with self.db:
            self.db.execute(
                "INSERT INTO runs (id, kind, name, created, status, status_since, settings, plan, versions) "
                "VALUES (?, ?, ?, ?, 'starting', ?, ?, ?, ?)",
                (run_id, kind, name, now, now, settings.to_json(), json.dumps(plan or {}), versions),
            )
            self.db.executemany("INSERT INTO run_tables VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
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
        }
        return Run(
            **(dict(row) | decoded), tables=tuple(TableFacts(*t) for t in tables), steps=tuple(Step(*s) for s in steps)
        )

    def runs(self) -> list[Run]:
        """Newest first."""
        return [self.run(row["id"]) for row in self.db.execute("SELECT id FROM runs ORDER BY created DESC").fetchall()]

    def find(self, prefix: str) -> Run:
        """The run whose id starts so."""
        ids = [row["id"] for row in self.db.execute("SELECT id FROM runs")]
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
        packed = self.db.execute("SELECT split FROM run_tables WHERE run = ?", (run_id,)).fetchone()[0]
        part_of_row = np.frombuffer(zlib.decompress(packed), dtype=np.uint8)
        return Split(*(np.flatnonzero(part_of_row == part) for part in range(len(PARTS))))

    def rename(self, run_id: str, name: str) -> None:
        if not name.strip():
            raise InputError("A run's name cannot be empty.")
        self._update(run_id, name=name.strip())

    def set_pins(self, run_id: str, pins: Sequence[str]) -> None:
        self._update(run_id, pins=json.dumps(pins))

    def set_notes(self, run_id: str, notes: str) -> None:
        self._update(run_id, notes=notes)

    def set_draft(self, run_id: str, draft: str) -> None:
        self._update(run_id, draft=draft)

    def set_status(self, run_id: str, status: Status, message: str = "") -> None:
        self._update(run_id, status=status, status_since=time.time(), message=message)

    def set_message(self, run_id: str, message: str) -> None:
        self._update(run_id, message=message)

    def request_stop(self, run_id: str) -> None:
        self._update(run_id, stop_requested=True)

    def stop_requested(self, run_id: str) -> bool:
        return bool(self._row(run_id)["stop_requested"])

    def reopen(self, run: Run, settings: Settings) -> None:
        """Make an idle run ready for a worker again, perhaps with more methods or trials."""
        with self.db:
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
        with self.db:
            self.db.execute(
                "INSERT INTO steps VALUES (:run, :name, :state, coalesce(:done, 0), coalesce(:total, 0), :message) "
                "ON CONFLICT (run, name) DO UPDATE SET state = :state, message = :message, "
                "done = coalesce(:done, done), total = coalesce(:total, total)",
                {"run": run_id, "name": name, "state": state, "done": done, "total": total, "message": message},
            )

    def delete(self, run_id: str) -> None:
        """Remove a run with its table and results."""
        if self.run(run_id).active:
            raise InputError("This run is still going. Stop it before deleting it.")
        with self.db:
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
        upload_id, now = secrets.token_hex(8), time.time()
        with self.db:
            self.db.execute("DELETE FROM uploads WHERE created < ?", (now - _SECONDS_TO_KEEP_UPLOADS,))
            self.db.execute("INSERT INTO uploads VALUES (?, ?, ?, ?)", (upload_id, name, now, content))
        return upload_id

    def upload(self, upload_id: str) -> tuple[str, bytes]:
        row = self.db.execute("SELECT name, content FROM uploads WHERE id = ?", (upload_id,)).fetchone()
        if row is None:
            raise InputError("That upload is no longer kept. Please upload the file again.")
        return row["name"], row["content"]

    def _row(self, run_id: str) -> sqlite3.Row:
        row = self.db.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
        if row is None:
            raise InputError("There is no such run here. It may have been deleted.")
        return row

    def _update(self, run_id: str, **values: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with self.db:
            self.db.execute(f"UPDATE runs SET {assignments} WHERE id = ?", (*values.values(), run_id))


def _packed(split: Split) -> bytes:
    parts = [getattr(split, part) for part in PARTS]
    part_of_row = np.empty(sum(map(len, parts)), dtype=np.uint8)
    for number, rows in enumerate(parts):
        part_of_row[rows] = number
    return zlib.compress(part_of_row.tobytes())
