"""The SQLite file behind the store: where it lives, its schema and its version."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import platformdirs
from filelock import FileLock

from rulefront.errors import InputError

# Entry n takes a store from version n to n + 1. Released entries never change: add one.
_MIGRATIONS = [
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, created REAL NOT NULL,
        status TEXT NOT NULL, status_since REAL NOT NULL, message TEXT NOT NULL DEFAULT '',
        stop_requested INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0,
        settings TEXT NOT NULL, plan TEXT NOT NULL, versions TEXT NOT NULL, pins TEXT,
        notes TEXT NOT NULL DEFAULT '', draft TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE run_tables (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,
        name TEXT NOT NULL, target TEXT NOT NULL, rows INTEGER NOT NULL, split BLOB, content BLOB NOT NULL,
        PRIMARY KEY (run, position)
    );
    CREATE TABLE steps (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, state TEXT NOT NULL,
        done INTEGER NOT NULL DEFAULT 0, total INTEGER NOT NULL, message TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (run, name)
    );
    CREATE TABLE ensembles (
        run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, record TEXT NOT NULL, forest TEXT NOT NULL
    );
    CREATE TABLE solutions (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL, method TEXT NOT NULL,
        record TEXT NOT NULL, ruleset TEXT NOT NULL, PRIMARY KEY (run, id)
    );
    CREATE TABLE trials (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, method TEXT NOT NULL, params TEXT NOT NULL,
        solution TEXT NOT NULL, PRIMARY KEY (run, method, params)
    );
    CREATE TABLE fold_results (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,
        seed INTEGER NOT NULL, fold INTEGER NOT NULL, finished REAL NOT NULL, results TEXT NOT NULL,
        PRIMARY KEY (run, position, seed, fold)
    );
    CREATE TABLE uploads (id TEXT PRIMARY KEY, name TEXT NOT NULL, created REAL NOT NULL, content BLOB NOT NULL);
    """,
    # From here on a run may also be "waiting", and its solutions may be of more kinds than lists and trees.
    """
    ALTER TABLE runs ADD COLUMN owner TEXT;
    CREATE INDEX runs_by_status ON runs (status, status_since)
    """,
    # From here on some rows may be in no part of the split, and solutions keep their answers.
    """
    ALTER TABLE run_tables ADD COLUMN groups TEXT;
    ALTER TABLE run_tables ADD COLUMN basis TEXT
    """,
]
SCHEMA_VERSION = len(_MIGRATIONS)


class StoreError(InputError):
    """The store cannot be opened or written to. That interrupts a run, where another error fails one method."""


def home_folder() -> Path:
    chosen = os.environ.get("RULEFRONT_HOME") or platformdirs.user_data_dir("rulefront", appauthor=False)
    return Path(chosen).expanduser().resolve()


def connect(home: Path) -> sqlite3.Connection:
    """Open the store in this folder, creating or upgrading it. A newer one is refused and left untouched."""
    path = home / "runs.sqlite"
    try:
        home.mkdir(parents=True, exist_ok=True)
        # The garbage collector may close it from another thread.
        connection = sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE", check_same_thread=False)
        version = _version(connection)
        if version > SCHEMA_VERSION:
            _close_without_writing(connection, path)
            raise StoreError(f"The run store {path} is version {version}, from a newer Rulefront. Please upgrade.")
        for folder in ("locks", "logs"):
            (home / folder).mkdir(exist_ok=True)
        if version < SCHEMA_VERSION:
            with FileLock(home / "locks" / "schema.lock"):
                _upgrade(connection)
        # Secure delete, because a deleted run may hold personal data.
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    except (OSError, sqlite3.DatabaseError) as error:
        raise StoreError(f"The run store {path} cannot be opened: {error}. RULEFRONT_HOME sets its folder.") from None
    connection.row_factory = sqlite3.Row
    return connection


def connect_to_memory() -> sqlite3.Connection:
    """An empty store that nobody else sees."""
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    _upgrade(connection)
    connection.row_factory = sqlite3.Row
    return connection


def _close_without_writing(connection: sqlite3.Connection, path: Path) -> None:
    """The last connection to close moves the write-ahead log into the file, unless it is read-only."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as last:
        _version(last)
        connection.close()


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(connection: sqlite3.Connection) -> None:
    connection.executescript("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")
    for version in range(_version(connection), SCHEMA_VERSION):
        connection.executescript(f"BEGIN; {_MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT")
