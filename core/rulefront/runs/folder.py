"""The store's folder: closed to other users, and with some room held back for deleting on a full disk."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock

DATABASE = "runs.sqlite"
UNFINISHED_DELETION = "deleting"
_RESERVE = "reserve"
_SUBFOLDERS = ("locks", "logs")
_OWN_NAMES = {DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", UNFINISHED_DELETION, _RESERVE, *_SUBFOLDERS}
# SQLite lets its log grow to 4 MB, and freeing the largest table adds about 2 MB to it.
_RESERVE_BYTES = 8 * 2**20


def home_folder() -> Path:
    chosen = os.environ.get("RULEFRONT_HOME") or platformdirs.user_data_dir("rulefront", appauthor=False)
    return Path(chosen).expanduser().resolve()


def furnish(home: Path) -> None:
    """A folder that holds other things too, such as the user's home, keeps its own permissions."""
    for name in _SUBFOLDERS:
        (home / name).mkdir(mode=0o700, exist_ok=True)
    if not (home / _RESERVE).exists() or (home / _RESERVE).stat().st_size < _reserve_bytes(home):
        _fill_reserve(home)
    present = {path.name for path in home.iterdir()}
    for path in [home / name for name in present & _OWN_NAMES] + [home] * (present <= _OWN_NAMES):
        # SQLite's side files come and go, and some file systems have no permissions.
        with suppress(OSError):
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def log_path(home: Path, run_id: str) -> Path:
    return home / "logs" / f"{run_id}.log"


def private_lock(path: Path, timeout: float = -1) -> BaseFileLock:
    return FileLock(path, timeout=timeout, mode=0o600)


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def has_room(home: Path, size: int) -> bool:
    """New content is on the disk twice for a moment: in SQLite's log, and in its file."""
    return shutil.disk_usage(home).free > 2 * size


def release_reserve(home: Path, size: int = _RESERVE_BYTES) -> bool:
    """Give up so many bytes of the reserve. False if none was left."""
    with suppress(OSError):
        if held := (home / _RESERVE).stat().st_size:
            os.truncate(home / _RESERVE, max(held - size, 0))
            return True
    return False


def _reserve_bytes(home: Path) -> int:
    return min(_RESERVE_BYTES, shutil.disk_usage(home).total // 16)


def _fill_reserve(home: Path) -> None:
    size = _reserve_bytes(home)
    if has_room(home, size):
        with suppress(OSError), open(home / _RESERVE, "wb", opener=private_opener) as reserve:
            reserve.write(bytes(size))
