"""The SQLite file behind the store: where it lives, its schema and its version."""

import os
import sqlite3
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
    """
]
SCHEMA_VERSION = len(_MIGRATIONS)


def home_folder() -> Path:
    chosen = os.environ.get("RULEFRONT_HOME") or platformdirs.user_data_dir("rulefront", appauthor=False)
    return Path(chosen).expanduser().resolve()


def connect(home: Path) -> sqlite3.Connection:
    """Open the store in this folder, creating or upgrading it. A newer one is refused and left untouched."""
    path = home / "runs.sqlite"
    try:
        for folder in ("locks", "logs"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        # The garbage collector may close it from another thread.
        connection = sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE", check_same_thread=False)
        if _version(connection) > SCHEMA_VERSION:
            raise InputError(
                f"The run store {path} is version {_version(connection)}, from a newer Rulefront. Please upgrade."
            )
        if _version(connection) < SCHEMA_VERSION:
            with FileLock(home / "locks" / "schema.lock"):
                _upgrade(connection)
        # Secure delete, because a deleted run may hold personal data.
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(f"The run store {path} cannot be opened: {error}. RULEFRONT_HOME sets its folder.") from None
    connection.row_factory = sqlite3.Row
    return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(connection: sqlite3.Connection) -> None:
    connection.executescript("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")
    for version in range(_version(connection), SCHEMA_VERSION):
        connection.executescript(f"BEGIN; {_MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT")
