"""Runs and their state: comparisons and benchmarks alike. What they find is in `results`."""

import json
import re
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
from filelock import Timeout

from rulefront.data.table import Table
from rulefront.errors import InputError, unknown_name
from rulefront.runs import allowance
from rulefront.runs.damage import StoreError, decoding_records
from rulefront.runs.database import connect
from rulefront.runs.erasing import SECONDS_TO_KEEP_UPLOADS, erase, tidy
from rulefront.runs.folder import has_room, home_folder, log_path, private_lock
from rulefront.runs.limits import visitor_bytes
from rulefront.runs.turns import QueuedRun, in_turn
from rulefront.search.basis import Basis, packed, unpacked
from rulefront.search.context import package_versions
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings
from rulefront.validation.partition import PARTS, Split

Status: TypeAlias = Literal["waiting", "starting", "running", "finished", "stopped", "interrupted"]

ENSEMBLE_STEP = "ensemble"
UPLOAD_GONE = "That upload is no longer kept. Please upload the file again."
_SECONDS_TO_START = 60
# SQLite's limit on a value holds for its whole row too.
_BYTES_BESIDE_CONTENT = 10_000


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

    For a `visitor` it lists and alters only that visitor's runs, and reads any other by its whole id, with the `key`
    of its link if it has one. `Store()` is for whoever `current_visitor` names, so that no page can forget to say who
    is asking.
    """

    current_visitor: ClassVar[Callable[[], str | None]] = lambda: None
    current_key: ClassVar[Callable[[], str | None]] = lambda: None

    def __init__(
        self,
        home: Path | None = None,
        visitor: str | None = None,
        *,
        key: str | None = None,
        db: sqlite3.Connection | None = None,
    ) -> None:
        self.home = home or home_folder()
        self.visitor = visitor if home or visitor else Store.current_visitor()
        self._key = key if home or visitor else Store.current_key()
        self.db = db or connect(self.home)
        self._writing = False
        weakref.finalize(self, self.db.close)
        if db is None:
            tidy(self.db, self.home)

    @contextmanager
    def writing(self, run_id: str | None = None) -> Iterator[None]:
        """One transaction, which any inside it joins. Refused if it is to alter another visitor's run."""
        if run_id is not None:
            self._check_editable(run_id)
        if self._writing:
            yield
            return
        self._writing = True
        try:
            with self.db:
                # At once, so that what is checked inside still holds when it is written.
                if not self.db.in_transaction:
                    self.db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise StoreError(f"The run store could not be written to: {error}.") from error
        finally:
            self._writing = False

    def make_room(self, *sizes: int, for_upload: bool = False) -> None:
        """Refuse values of so many bytes if SQLite, the disk or the visitor's allowance has no room for them.

        The visitor's uploads give way, oldest first. The newest is in use, unless another is about to follow it.
        """
        added, most = sum(sizes), self.db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH) - _BYTES_BESIDE_CONTENT
        if (largest := max(sizes, default=0)) > most:
            raise InputError(
                f"This takes {largest / 1e6:,.0f} MB, and the store holds at most {most // 10**6:,} MB in one piece."
            )
        if not has_room(self.home, added):
            raise StoreError("The run store could not be written to: the disk is full. Deleting runs makes room.")
        if self.visitor is None:
            return
        with self.writing():
            uploads = self._uploads_of(self.visitor)
            spare = uploads if for_upload else uploads[:-1]
            used = allowance.stored_bytes(self.db, self.visitor) + sum(upload["size"] for upload in uploads)
            for upload in spare:
                if used + added > visitor_bytes():
                    # Expired and not deleted, so that `tidy` clears it without a trace.
                    self.db.execute("UPDATE uploads SET created = 0.5 WHERE id = ?", (upload["id"],))
                    used -= upload["size"]
            allowance.check_stored(used, added)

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
        contents = [table.to_bytes() for table in tables]
        rows = [
            (run_id, i, t.name, t.target, len(t.frame), split, contents[i], groups, basis and basis.to_json())
            for i, t in enumerate(tables)
        ]
        with self.writing():
            self.make_room(*map(len, contents))
            self.db.execute(
                "INSERT INTO runs (id, kind, name, created, status, status_since, settings, plan, versions, owner) "
                "VALUES (?, ?, ?, ?, 'starting', ?, ?, ?, ?, ?)",
                (run_id, kind, name, now, now, settings.to_json(), json.dumps(plan or {}), versions, self.visitor),
            )
            self.db.executemany("INSERT INTO run_tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self._check_queued_work()
        return run_id

    @decoding_records()
    def run(self, run_id: str) -> Run:
        row = self._row(run_id)
        status = row["status"]
        if self._abandoned(row):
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
            "place": self._place(run_id) if status == "waiting" else None,
        }
        facts = dict(row) | decoded
        del facts["owner"]
        return Run(**facts, tables=tuple(TableFacts(*t) for t in tables), steps=tuple(RunStep(*s) for s in steps))

    def runs(self) -> list[Run]:
        """Newest first."""
        return [self.run(run_id) for run_id in self._listed()]

    @decoding_records()
    def queue(self) -> tuple[list[QueuedRun], list[QueuedRun]]:
        """Everybody's runs that are going, and those that wait, in the order of their turns."""
        query = (
            "SELECT id, owner, status, status_since FROM runs WHERE status IN ('waiting', 'starting', 'running') "
            "ORDER BY status_since, rowid"
        )
        going: list[QueuedRun] = []
        waiting: list[QueuedRun] = []
        for row in self.db.execute(query).fetchall():
            if not self._abandoned(row):
                (waiting if row["status"] == "waiting" else going).append(QueuedRun(row["id"], row["owner"]))
        return going, in_turn(waiting, going)

    def end_turn(self, run_id: str) -> None:
        """The owner's waiting runs go behind those of other visitors."""
        query = (
            "SELECT id FROM runs WHERE status = 'waiting' AND owner = (SELECT owner FROM runs WHERE id = ?) "
            "ORDER BY status_since, rowid"
        )
        with self.writing():
            now = time.time()
            for number, (waiting,) in enumerate(self.db.execute(query, (run_id,)).fetchall()):
                self._update(waiting, status_since=now + number * 1e-6)

    def find(self, prefix: str) -> Run:
        """The run whose id starts so."""
        ids = self._listed()
        matches = [run_id for run_id in ids if run_id.startswith(prefix)]
        if len(matches) != 1:
            raise InputError(f'Several runs start with "{prefix}".' if matches else unknown_name("run", prefix, ids))
        return self.run(matches[0])

    def table(self, run_id: str, position: int = 0) -> Table:
        return Table.from_bytes(self.table_bytes(run_id, position))

    @decoding_records()
    def table_bytes(self, run_id: str, position: int = 0) -> bytes:
        query = "SELECT content FROM run_tables WHERE run = ? AND position = ?"
        return bytes(self.db.execute(query, (run_id, position)).fetchone()[0])

    @decoding_records()
    def split(self, run_id: str) -> Split:
        rows, content = self.db.execute("SELECT rows, split FROM run_tables WHERE run = ?", (run_id,)).fetchone()
        part_of_row = np.frombuffer(zlib.decompressobj().decompress(content, rows + 1), dtype=np.uint8)
        return Split(*(np.flatnonzero(part_of_row == part) for part in range(len(PARTS))))

    @decoding_records()
    def groups(self, run_id: str) -> np.ndarray | None:
        return unpacked(self.db.execute("SELECT groups FROM run_tables WHERE run = ?", (run_id,)).fetchone()[0])

    @decoding_records()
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
            self.make_room()
            self._check_queued_work()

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
        """Remove a run with its table, its results, its log and the uploads that it came from, leaving no trace."""

        def remove() -> list[Path]:
            self._check_editable(run_id)
            row = self._row(run_id)
            if row["status"] in ("waiting", "starting", "running") and not self._abandoned(row):
                raise InputError("This run is still going. Stop it before deleting it.")
            self.db.executemany("DELETE FROM uploads WHERE id = ?", [(key,) for key in self._sources(row)])
            self.db.execute("DELETE FROM runs WHERE id = ?", (run_id,))
            return [self.lock_path(run_id), self.log_path(run_id)]

        erase(self.db, self.home, remove)

    def link_key(self, run_id: str) -> str | None:
        """What a link needs besides the run's id, once an earlier link has been withdrawn."""
        self._check_editable(run_id)
        return self._stored_key(run_id)

    def withdraw_link(self, run_id: str) -> None:
        """Every link so far stops working, for good."""
        with self.writing(run_id):
            self.db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", (run_id, new_id()))

    def lock_path(self, run_id: str) -> Path:
        """A worker holds this lock while it lives; the system frees it however the worker ends."""
        return self.home / "locks" / f"{run_id}.lock"

    def log_path(self, run_id: str) -> Path:
        return log_path(self.home, run_id)

    def has_worker(self, run_id: str) -> bool:
        try:
            # One look at a time, or two onlookers would take each other for the worker.
            with private_lock(self.home / "locks" / "looking.lock"), private_lock(self.lock_path(run_id), timeout=0):
                return False
        except Timeout:
            return True

    def add_upload(self, name: str, content: bytes) -> str:
        """Keep an uploaded file for a day, so that it outlives a reload. A run has its own copy of the table."""
        upload_id, now = new_id(), time.time()
        with self.writing():
            self.make_room(len(content), for_upload=True)
            self.db.execute(
                "INSERT INTO uploads VALUES (?, ?, ?, ?)", (self._upload_key(upload_id), name, now, content)
            )
        return upload_id

    def has_upload(self, upload_id: str) -> bool:
        return self._upload(upload_id, "1") is not None

    def upload(self, upload_id: str) -> tuple[str, bytes]:
        if (row := self._upload(upload_id, "name, content")) is None:
            raise InputError(UPLOAD_GONE)
        return row["name"], row["content"]

    def _upload(self, upload_id: str, columns: str) -> sqlite3.Row | None:
        query = f"SELECT {columns} FROM uploads WHERE id = ? AND created >= ?"
        return self.db.execute(query, (self._upload_key(upload_id), time.time() - SECONDS_TO_KEEP_UPLOADS)).fetchone()

    def _uploads_of(self, owner: str | None) -> list[sqlite3.Row]:
        """Oldest first."""
        query = "SELECT id, name, created, length(content) AS size FROM uploads WHERE created >= ? ORDER BY created"
        rows = self.db.execute(query, (time.time() - SECONDS_TO_KEEP_UPLOADS,))
        return [row for row in rows if row["id"].rpartition("/")[0] == (owner or "")]

    def _sources(self, run: sqlite3.Row) -> set[str]:
        """The owner's earlier uploads that gave a table of this run its name, and their copies under any name."""
        names = [name for (name,) in self.db.execute("SELECT name FROM run_tables WHERE run = ?", (run["id"],))]
        uploads = self._uploads_of(run["owner"])
        named = [
            u for u in uploads if u["created"] <= run["created"] and any(_named_after(n, u["name"]) for n in names)
        ]
        same = "SELECT a.content = b.content FROM uploads a, uploads b WHERE a.id = ? AND b.id = ?"
        return {
            upload["id"]
            for source in named
            for upload in uploads
            if upload is source
            or (upload["size"] == source["size"] and self.db.execute(same, (upload["id"], source["id"])).fetchone()[0])
        }

    def _upload_key(self, upload_id: str) -> str:
        """The id alone, which a link may carry, does not find another visitor's upload."""
        return upload_id if self.visitor is None else f"{self.visitor}/{upload_id}"

    def _listed(self) -> list[str]:
        query = "SELECT id FROM runs WHERE :visitor IS NULL OR owner = :visitor ORDER BY created DESC"
        return [row["id"] for row in self.db.execute(query, {"visitor": self.visitor})]

    def _editable(self, row: sqlite3.Row) -> bool:
        return self.visitor is None or row["owner"] == self.visitor

    def _check_editable(self, run_id: str) -> None:
        if self.visitor is not None and not self._editable(self._row(run_id)):
            raise InputError("This run was shared with you, so you cannot change it. Make your own copy first.")

    def _check_queued_work(self) -> None:
        if self.visitor is not None:
            going, waiting = self.queue()
            allowance.check_queued_work(self.db, [run.id for run in going + waiting if run.owner == self.visitor])

    def _abandoned(self, row: sqlite3.Row) -> bool:
        """Whether it is marked as going, but has no worker."""
        overdue = row["status"] == "starting" and time.time() - row["status_since"] > _SECONDS_TO_START
        return (row["status"] == "running" or overdue) and not self.has_worker(row["id"])

    def _place(self, run_id: str) -> int:
        return next((place for place, run in enumerate(self.queue()[1], 1) if run.id == run_id), 1)

    def _stored_key(self, run_id: str) -> str | None:
        row = self.db.execute("SELECT key FROM links WHERE run = ?", (run_id,)).fetchone()
        return row and row[0]

    def _row(self, run_id: str) -> sqlite3.Row:
        row = self.db.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
        if row is None:
            raise InputError("There is no such run here. It may have been deleted.")
        key = None if self._editable(row) else self._stored_key(run_id)
        if key is not None and not secrets.compare_digest(key.encode(), (self._key or "").encode(errors="replace")):
            raise InputError("This link was withdrawn. Ask the run's owner for a new one.")
        return row

    def _update(self, run_id: str, **values: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with self.writing(run_id):
            self.db.execute(f"UPDATE runs SET {assignments} WHERE id = ?", (*values.values(), run_id))


def new_id() -> str:
    """Too long to guess, because on a shared server a run's id is the permission to read it."""
    return secrets.token_hex(12)


def _named_after(table: str, file: str) -> bool:
    """A table has its file's name without the endings, and in a benchmark perhaps a number after that."""
    return re.sub(r" \(\d+\)$", "", table.split(".")[0]) == re.sub(r" \(\d+\)$", "", Path(file).name.split(".")[0])


def _packed(problem: Problem) -> bytes:
    part_of_row = np.full(len(problem.dataset), len(PARTS), dtype=np.uint8)
    for number, part in enumerate(PARTS):
        part_of_row[getattr(problem.split, part)] = number
    return zlib.compress(part_of_row.tobytes())
