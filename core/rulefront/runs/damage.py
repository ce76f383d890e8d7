"""Errors of the store, so that a damaged one gets a message wherever it is read."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from rulefront.errors import InputError

_SIGNS_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class StoreError(InputError):
    """The store cannot be opened, read or written to. That interrupts a run, where another error fails one method."""


def damaged(cause: object) -> StoreError:
    return StoreError(
        f"The run store is damaged ({cause}). Restore runs.sqlite from a backup, or move it out of its folder to "
        "start afresh. `rulefront runs save` may still rescue single runs."
    )


def error_code(error: sqlite3.Error) -> int:
    """Errors that Python raises itself, as for text that does not decode, have no code."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


def for_lack_of_room(error: sqlite3.Error) -> bool:
    return error_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def decoding_records() -> Iterator[None]:
    """Around code that decodes what was stored. SQLite keeps no checksums, so it hands over spoilt content."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
        raise damaged("a record cannot be read") from error


def _telling_of_damage(method: Callable[..., Any]) -> Any:
    @wraps(method)
    def checked(*args: Any) -> Any:
        try:
            return method(*args)
        except UnicodeDecodeError as error:
            raise damaged("its list of tables cannot be read") from error
        except sqlite3.DatabaseError as error:
            if (
                type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError)
                and error_code(error) in _SIGNS_OF_DAMAGE
            ):
                # Past "with text", Python quotes the content.
                raise damaged(str(error).partition(" with text ")[0]) from None
            raise

    return checked


class _CheckedCursor(sqlite3.Cursor):
    execute = _telling_of_damage(sqlite3.Cursor.execute)
    fetchone = _telling_of_damage(sqlite3.Cursor.fetchone)
    fetchall = _telling_of_damage(sqlite3.Cursor.fetchall)
    __next__ = _telling_of_damage(sqlite3.Cursor.__next__)


class CheckedConnection(sqlite3.Connection):
    """SQLite meets a damaged page only when a query reaches it, which may be at any row."""

    executemany = _telling_of_damage(sqlite3.Connection.executemany)
    executescript = _telling_of_damage(sqlite3.Connection.executescript)

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return self.cursor(_CheckedCursor).execute(sql, parameters)
