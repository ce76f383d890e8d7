"""What goes wrong in mid-run. A killed server is in tests/browser."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from rulefront import InputError, compare, read_table
from rulefront.analysis.protocol import Repeats
from rulefront.runs.benchmarking import load_records
from rulefront.runs.limits import trial_seconds
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import launch, work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, create_comparison, resume
from tests.processes import child_with, wait_until_gone
from tests.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on another process, and fork")

TABLE = read_table("german")
SETTINGS = Settings(methods=("cart",), trials=80)
EARLIER = Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront"


@pytest.fixture(scope="module")
def undisturbed():
    return compare(TABLE, methods=SETTINGS.methods, trials=SETTINGS.trials).solutions


def kill(processes):
    for process in processes:
        process.kill()


def forbid_writes(processes):
    """The system refuses their next write to any file, as it would on a full disk."""
    for process in processes:
        process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        pytest.param(lambda worker, helpers: kill([worker]), "", id="worker killed"),
        pytest.param(lambda worker, helpers: kill(helpers), "ended abruptly", id="trial killed"),
        pytest.param(lambda worker, helpers: forbid_writes(helpers), "could not be written to", id="one write fails"),
        pytest.param(lambda worker, helpers: forbid_writes([worker, *helpers]), "", id="every write fails"),
    ],
)
def test_a_fault_in_mid_run_loses_nothing_and_the_run_resumes(fault, message, undisturbed):
    store = Store()
    earlier = unpack_run(store, EARLIER.read_bytes())
    earlier_before = store.run(earlier), load_comparison(store, earlier).solutions, store.table_bytes(earlier)
    run_id = create_comparison(store, TABLE, SETTINGS)
    launch(store, run_id)
    finished = until(lambda: store.run(run_id).revision > 2 and load_comparison(store, run_id).solutions)
    worker = child_with(run_id)
    helpers = worker.children(recursive=True)
    assert os.getpgid(worker.pid) != os.getpgid(0)
    with pytest.raises(InputError, match="still going"):
        store.delete(run_id)
    fault(worker, helpers)
    wait_until_gone([worker, *helpers])

    store = Store()
    run, kept = store.run(run_id), load_comparison(store, run_id).solutions
    assert run.status == "interrupted" and run.resumable and message in run.message
    assert kept[: len(finished)] == finished and kept == undisturbed[: len(kept)] and len(kept) < len(undisturbed)
    assert store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert (store.run(earlier), load_comparison(store, earlier).solutions, store.table_bytes(earlier)) == earlier_before
    resume(store, run.id)
    assert work(store, run_id).status == "finished"
    assert load_comparison(store, run_id).solutions == undisturbed


def test_a_run_that_does_not_fit_on_the_disk_leaves_no_trace():
    store = Store()
    earlier = unpack_run(store, EARLIER.read_bytes())
    content = pack_run(store, earlier)
    store.db.execute("PRAGMA max_page_count = 1")
    for add in (lambda: create_comparison(store, TABLE, SETTINGS), lambda: unpack_run(store, content)):
        with pytest.raises(InputError, match="could not be written to: database or disk is full"):
            add()
    assert [run.id for run in store.runs()] == [earlier]


def test_a_trial_that_hangs_is_stopped_and_the_other_methods_go_on():
    store, table, settings = Store(), read_table("heart"), Settings(methods=("cart", "one_r"), trials=5, careful=False)
    comparison_id = create_comparison(store, table, settings)
    benchmark_id = create_benchmark(store, [table], settings, Repeats(seeds=1, folds=2))
    command = [sys.executable, "-P", Path(__file__).with_name("hanging.py"), comparison_id, benchmark_id]
    subprocess.run(command, env=os.environ | {"RULEFRONT_TRIAL_SECONDS": "3"}, check=True, timeout=500)

    comparison = load_comparison(store, comparison_id)
    assert list(comparison.failures) == ["cart"] and "time limit of 3 s" in comparison.failures["cart"]
    assert sum(s.trials for s in comparison.solutions if s.method == "cart") == 2 and comparison.pick("one_r")
    assert store.run(comparison_id).resumable
    records = [
        (record["method"], "time limit" in record.get("error", "")) for record in load_records(store, benchmark_id)
    ]
    assert records == [("cart", True), ("one_r", False)] * 2 and store.run(benchmark_id).status == "finished"


def test_the_limit_on_a_trial_leaves_room_for_a_million_rows(monkeypatch):
    cells, whole_comparison = 1_000_000 * 20, 5 * 60
    plain = trial_seconds(SETTINGS, "cart", cells)
    assert 5 * whole_comparison < plain < trial_seconds(replace(SETTINGS, careful=True), "cart", cells)
    assert trial_seconds(replace(SETTINGS, params={"frontier": {"time_limit": 5000}}), "frontier", 100) > 5000
    monkeypatch.setenv("RULEFRONT_TRIAL_SECONDS", "soon")
    with pytest.raises(InputError, match="RULEFRONT_TRIAL_SECONDS must be a whole number"):
        trial_seconds(SETTINGS, "cart", cells)


@pytest.mark.parametrize("crashed", [False, True])
def test_a_newer_store_is_refused_by_name_and_left_untouched(home, tmp_path, crashed):
    """A newer release that crashed leaves a write-ahead log, which merely opening the file would fold in."""
    home.mkdir()
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as newer:
        newer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE later (x); PRAGMA user_version = 99")
        if not crashed:
            newer.close()
        files = {path.name: path.read_bytes() for path in tmp_path.glob("runs.*") if not path.name.endswith("-shm")}
    assert ("runs.sqlite-wal" in files) == crashed
    for name, content in files.items():
        (home / name).write_bytes(content)
    with pytest.raises(InputError, match=r"runs\.sqlite is version 99, from a newer Rulefront"):
        Store()
    assert {name: (home / name).read_bytes() for name in files} == files
