"""The SQLite file behind the store: opening it, its schema and its version."""

import sqlite3
from contextlib import closing
from pathlib import Path

from rulefront.runs.damage import CheckedConnection, StoreError, for_lack_of_room
from rulefront.runs.folder import DATABASE, furnish, private_lock, release_reserve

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
# No version depends on these, since a store is whole without them. `links` has a row for each run whose link was
# withdrawn, and `decisions` has the ensemble's class for each row. Where a run has none, its forest gives them.
_OPTIONAL_TABLES = """
    CREATE TABLE IF NOT EXISTS links (run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, key TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS decisions (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, part TEXT NOT NULL, answers TEXT NOT NULL,
        PRIMARY KEY (run, part)
    )
"""
_INCREMENTAL = 2
# Even to read, SQLite makes an index of its log on the disk.
_BYTES_TO_OPEN = 2**17


def connect(home: Path) -> sqlite3.Connection:
    """Open the store in this folder, creating or upgrading it. A newer one is refused and left untouched."""
    path = home / DATABASE
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            return _opened(path)
        except sqlite3.Error as error:
            if not (for_lack_of_room(error) and release_reserve(home, _BYTES_TO_OPEN)):
                raise
            return _opened(path)
    except (OSError, sqlite3.DatabaseError) as error:
        raise StoreError(f"The run store {path} cannot be opened: {error}. RULEFRONT_HOME sets its folder.") from None


def _opened(path: Path) -> sqlite3.Connection:
    # The garbage collector may close it from another thread.
    connection = sqlite3.connect(
        path, timeout=60, isolation_level="IMMEDIATE", check_same_thread=False, factory=CheckedConnection
    )
    try:
        version = _version(connection)
        if version > SCHEMA_VERSION:
            _close_without_writing(connection, path)
            raise StoreError(f"The run store {path} is version {version}, from a newer Rulefront. Please upgrade.")
        furnish(path.parent)
        if version < SCHEMA_VERSION:
            with private_lock(path.parent / "locks" / "schema.lock"):
                _upgrade(connection)
        # Secure delete, because overwritten text may hold personal data.
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; "
            f"PRAGMA journal_size_limit = {4 * 2**20}; {_OPTIONAL_TABLES}"
        )
        # Deleting gives pages back a few at a time, which a full disk has room for.
        if 0 < connection.execute("PRAGMA auto_vacuum").fetchone()[0] < _INCREMENTAL:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
    except StoreError as error:
        connection.close()
        raise StoreError(str(error).replace("The run store is", f"The run store {path} is", 1)) from None
    except BaseException:
        connection.close()
        raise
    connection.row_factory = sqlite3.Row
    return connection


def connect_to_memory() -> sqlite3.Connection:
    """An empty store that nobody else sees."""
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    _upgrade(connection)
    connection.executescript(_OPTIONAL_TABLES)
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
    connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
    for version in range(_version(connection), SCHEMA_VERSION):
        connection.executescript(f"BEGIN; {_MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT")
