"""Deleting so that no byte stays behind in the store's files, and so that it works on a full disk.

A run vanishes in one small transaction. What it leaves is then cleared in steps, each of which needs little room.
"""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from rulefront.runs.damage import StoreError, for_lack_of_room
from rulefront.runs.folder import UNFINISHED_DELETION, private_lock, release_reserve

SECONDS_TO_KEEP_UPLOADS = 24 * 3600
_PARTS_OF_A_RUN = ("run_tables", "steps", "ensembles", "decisions", "solutions", "trials", "fold_results", "links")
_LARGEST_STEP = 1024
_SECONDS_FOR_READERS = 20
# Other writers wait a minute at most, and rewriting the file must end well within that.
_MOST_BYTES_TO_REWRITE = 2**30


def erase(db: sqlite3.Connection, home: Path, remove: Callable[[], Sequence[Path]]) -> None:
    """`remove` deletes rows of `runs` or `uploads`, in a transaction, and names the files that go with them."""

    def removed(_: int) -> bool:
        db.execute("BEGIN IMMEDIATE")
        files = remove()
        db.commit()
        for path in files:
            path.unlink(missing_ok=True)
        return True

    try:
        with private_lock(home / "locks" / "erasing.lock"), _sparing_the_log(db, home, _SECONDS_FOR_READERS):
            _in_steps(db, home, removed)
            _clear_remains(db, home)
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"Deleting could not be finished: {error}.") from error


def tidy(db: sqlite3.Connection, home: Path) -> None:
    """Clear old uploads, and finish a deletion that was cut short. If that cannot be done now, it is left for later."""
    with suppress(sqlite3.Error, StoreError, OSError, Timeout):
        if (home / UNFINISHED_DELETION).exists() or db.execute(*_old_uploads("SELECT 1")).fetchone():
            with private_lock(home / "locks" / "erasing.lock", timeout=0), _sparing_the_log(db, home, wait=0.2):
                _clear_remains(db, home)


@contextmanager
def _sparing_the_log(db: sqlite3.Connection, home: Path, wait: float) -> Iterator[None]:
    """Overwriting freed pages would put them all in the log. `_give_back` gets rid of them instead."""
    usual_wait = db.execute("PRAGMA busy_timeout").fetchone()[0]
    overwrite = "FAST" if db.execute("PRAGMA auto_vacuum").fetchone()[0] else "ON"
    (home / UNFINISHED_DELETION).touch(mode=0o600)
    db.executescript(
        f"PRAGMA foreign_keys = OFF; PRAGMA secure_delete = {overwrite}; PRAGMA busy_timeout = {wait * 1000:.0f}"
    )
    try:
        yield
    finally:
        db.rollback()
        db.executescript(f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA busy_timeout = {usual_wait}")


def _clear_remains(db: sqlite3.Connection, home: Path) -> None:
    _in_steps(db, home, partial(_drop_old_uploads, db))
    for table in _PARTS_OF_A_RUN:
        _in_steps(db, home, partial(_drop_orphans, db, table))
    _in_steps(db, home, partial(_give_back, db))
    _insist_on_empty_log(db)
    _rewrite(db, home)
    _insist_on_empty_log(db)
    (home / UNFINISHED_DELETION).unlink(missing_ok=True)


def _in_steps(db: sqlite3.Connection, home: Path, step: Callable[[int], bool]) -> None:
    """Call `step` with a size until it says that it is done. Where room is short, make some and take smaller steps."""
    size = _LARGEST_STEP
    while True:
        try:
            if step(size):
                return
        except sqlite3.Error as error:
            db.rollback()
            if not for_lack_of_room(error) or size == 1:
                raise
            size = max(size // 4, 1)
            release_reserve(home)
            with suppress(sqlite3.Error):
                _empty_log(db)


def _old_uploads(verb: str) -> tuple[str, tuple[float]]:
    return f"{verb} FROM uploads WHERE created < ?", (time.time() - SECONDS_TO_KEEP_UPLOADS,)


def _drop_old_uploads(db: sqlite3.Connection, _: int) -> bool:
    with db:
        db.execute(*_old_uploads("DELETE"))
    return True


def _drop_orphans(db: sqlite3.Connection, table: str, most: int) -> bool:
    orphans = f"SELECT rowid FROM {table} WHERE run NOT IN (SELECT id FROM runs) LIMIT {most}"
    with db:
        return db.execute(f"DELETE FROM {table} WHERE rowid IN ({orphans})").rowcount < most


def _give_back(db: sqlite3.Connection, pages: int) -> bool:
    """Each free page is overwritten by one from the file's end, or cut off."""
    before = db.execute("PRAGMA freelist_count").fetchone()[0]
    db.executescript(f"PRAGMA incremental_vacuum({pages})")
    return db.execute("PRAGMA freelist_count").fetchone()[0] in (0, before)


def _rewrite(db: sqlite3.Connection, home: Path) -> None:
    """When SQLite moves rows between pages, it may leave scraps of them in the unused part of a page in use."""
    size = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
    if size <= _MOST_BYTES_TO_REWRITE and shutil.disk_usage(home).free > 3 * size:
        with suppress(sqlite3.OperationalError):
            db.execute("VACUUM")


def _insist_on_empty_log(db: sqlite3.Connection) -> None:
    if not _empty_log(db):
        raise StoreError(
            "It is deleted, but another program is reading the store, so its data is still on the disk. "
            "It goes when the store is next opened after that."
        )


def _empty_log(db: sqlite3.Connection) -> bool:
    """False if a reader still needs it."""
    for _ in range(10):
        started = time.monotonic()
        if not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            return True
        # SQLite waits for readers and writers, but gives up at once while another connection is moving the log.
        if time.monotonic() - started > 0.1:
            break
        time.sleep(0.2)
    return False
