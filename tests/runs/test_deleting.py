"""Deleting leaves nothing in the store's folder, whoever else has it open and however full the disk is."""

import random
import shutil
import sqlite3
import stat
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from rulefront import InputError, read_table
from rulefront.runs import erasing
from rulefront.runs import store as store_module
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import launch
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.waiting import until

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "fixtures" / "version-1"
SAVED = (RELEASED / "run.rulefront").read_bytes()
SECRET = "Zygmunt"


def patients(rows=300):
    lines = (
        f"{SECRET}-{n},{SECRET if n % 3 else 'other'} ward,{n % 50},{'ill' if n % 3 else 'well'}" for n in range(rows)
    )
    return "\n".join(["name,ward,age,state", *lines]).encode()


def holding(home, text):
    """Searched by another process, since closing a file drops all of a process's SQLite locks on it."""
    search = "import sys, pathlib; print(*(p.name for p in pathlib.Path(sys.argv[1]).rglob('*') if p.is_file() and sys.argv[2].encode() in p.read_bytes()))"  # noqa: E501
    return subprocess.run(
        [sys.executable, "-Ic", search, home, text], capture_output=True, text=True, check=True
    ).stdout.split()


def idle_run(store, content, name):
    run_id = create_comparison(store, read_table(content, name=name), Settings(methods=("one_r",), trials=1))
    store.set_status(run_id, "stopped")
    return run_id


@pytest.mark.parametrize("visitor", [None, "ann"])
def test_no_value_of_a_deleted_run_is_left_while_others_have_the_store_open(home, visitor):
    store, onlooker = Store(home, visitor), Store(home)
    before, other_upload = unpack_run(store, SAVED), store.add_upload("other.csv", b"a,b")
    store.add_upload("patients.2024.csv", patients())
    table = read_table(patients(), name="patients.2024.csv")
    run_id = create_comparison(store, table, Settings(methods=("one_r",), trials=1))
    store.add_upload("the same again.csv", patients())
    launch(store, run_id)
    until(lambda: not onlooker.run(run_id).active)
    for number in range(3):
        store.set_draft(run_id, f'IF ward = "{SECRET} ward" THEN ill ' * 200 * number)
    store.set_notes(run_id, SECRET)
    store.rename(run_id, "Renamed")
    store.log_path(run_id).write_text(f"KeyError: {SECRET}")
    after = unpack_run(store, SAVED)
    assert SECRET in load_comparison(store, run_id).solutions[0].text and len(holding(home, SECRET)) > 1
    # From the command line, which is nobody's in particular.
    Store(home).delete(run_id)
    assert holding(home, SECRET) == [] and store.has_upload(other_upload)
    assert load_comparison(onlooker, before).solutions == load_comparison(onlooker, after).solutions != []
    assert onlooker.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_no_scrap_is_left_of_rows_that_shared_pages_with_other_runs(home):
    store, draw = Store(), random.Random(0)
    ids = [unpack_run(store, SAVED) for _ in range(4)]
    with store.writing():
        for number in range(4000):
            run_id = draw.choice(ids)
            text = f"{draw.random()} secret-{run_id} " * draw.randint(1, 12)
            store.db.execute("INSERT INTO trials VALUES (?, 'm', ?, ?)", (run_id, f"{number}{text[:60]}", text))
    for run_id in ids:
        assert holding(home, f"secret-{run_id}")
        store.delete(run_id)
        assert holding(home, f"secret-{run_id}") == []


def test_other_peoples_uploads_and_a_newer_file_of_that_name_stay(home):
    ann, bob = Store(home, "ann"), Store(home, "bob")
    own, his = (store.add_upload("patients.csv", patients()) for store in (ann, bob))
    run_id = idle_run(ann, patients(), "patients.csv")
    newer = ann.add_upload("patients.csv", b"next,year")
    ann.delete(run_id)
    assert (ann.has_upload(own), bob.has_upload(his), ann.has_upload(newer)) == (False, True, True)


def test_a_released_store_is_cleared_and_closed_to_other_users(home):
    (home / "logs").mkdir(parents=True, mode=0o755)
    shutil.copy(RELEASED / "runs.sqlite", home)
    (home / "runs.sqlite").chmod(0o644)
    store = Store()
    assert holding(home, "Keep the policy")
    launched = create_comparison(store, read_table("zoo"), Settings(methods=("one_r",), trials=1))
    launch(store, launched)
    until(lambda: not store.run(launched).active)
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []
    for run in store.runs():
        store.delete(run.id)
    assert holding(home, "Keep the policy") == []


def test_a_folder_with_other_things_keeps_its_permissions(tmp_path):
    (tmp_path / "thesis.txt").touch()
    tmp_path.chmod(0o755)
    store = Store(tmp_path)
    store.add_upload("a.csv", b"x")
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("runs.*")] == [0o600] * 3


def test_an_old_upload_goes_without_another(home, monkeypatch):
    store = Store()
    upload = store.add_upload("patients.csv", patients())
    assert Store().has_upload(upload) and holding(home, SECRET)
    later = time.time() + erasing.SECONDS_TO_KEEP_UPLOADS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not store.has_upload(upload)
    Store()
    assert holding(home, SECRET) == []


def test_a_deletion_that_is_cut_short_is_finished_at_the_next_opening(home, monkeypatch):
    store = Store()
    run_id = idle_run(store, patients(), "patients.csv")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing, "_drop_orphans", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        store.delete(run_id)
    assert store.runs() == [] and holding(home, SECRET)
    Store()
    assert holding(home, SECRET) == []


def test_a_reader_that_holds_the_data_back_is_reported(home, monkeypatch):
    store = Store()
    run_id = idle_run(store, patients(), "patients.csv")
    reader = sqlite3.connect(home / "runs.sqlite")
    reader.executescript("BEGIN; SELECT * FROM runs")
    monkeypatch.setattr(erasing, "_SECONDS_FOR_READERS", 0.2)
    with pytest.raises(InputError, match="still on the disk"):
        store.delete(run_id)
    reader.rollback()
    Store()
    assert holding(home, SECRET) == []


def test_deleting_works_on_a_full_disk(tmp_path):
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs to mount a small disk in a namespace of its own")
    subprocess.run([*mounted, sys.executable, "-m", "tests.runs.full_disk", tmp_path], check=True, cwd=ROOT)


def test_the_largest_upload_fits_in_the_store():
    store = Store()
    megabytes = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())["server"]["maxUploadSize"]
    assert megabytes * 2**20 < store.db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH) - store_module._BYTES_BESIDE_CONTENT
    store.db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2_010_000)
    assert store.has_upload(store.add_upload("a" * 255, bytes(2_000_000)))
    with pytest.raises(InputError, match="holds at most 2 MB"):
        store.add_upload("a.csv", bytes(2_000_001))
