"""`python -m tests.runs.full_disk FOLDER` fills the small disk at FOLDER, and deletes runs from a store on it."""

import gc
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from rulefront import InputError
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store
from tests.runs.test_deleting import SAVED, SECRET, holding, idle_run, patients


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(4096))
    assert shutil.disk_usage(disk).free == 0


def delete_from_full(disk, left_open):
    home = disk / "home"
    store = Store(home)
    store.add_upload("patients.csv", patients() * 1200)
    run_id = idle_run(store, patients(), "patients.csv")
    with store.writing():
        rows = [(run_id, str(number), SECRET * 400) for number in range(3000)]
        store.db.executemany("INSERT INTO trials VALUES (?, 'one_r', ?, ?)", rows)
    # What comes later in the file has to move into the gap.
    kept, content = unpack_run(store, SAVED), os.urandom(9_000_000)
    upload, solutions = store.add_upload("other.csv", content), load_comparison(store, kept).solutions
    if not left_open:
        del store
        gc.collect()
        assert not (home / "runs.sqlite-shm").exists()
    fill(disk)
    again = Store(home)
    with pytest.raises(InputError, match="the disk is full"):
        again.add_upload("more.csv", bytes(1_000_000))
    fill(disk)
    again.delete(run_id)
    assert holding(home, SECRET) == [] and shutil.disk_usage(disk).free > 15_000_000
    assert load_comparison(again, kept).solutions == solutions and again.upload(upload)[1] == content
    assert again.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


if __name__ == "__main__":
    disk = Path(sys.argv[1])
    for left_open in (True, False):
        delete_from_full(disk, left_open)
        gc.collect()
        shutil.rmtree(disk / "home")
        (disk / "filler").unlink()
