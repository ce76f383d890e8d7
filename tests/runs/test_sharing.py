"""One store for many: the queue, and what a visitor may see and alter."""

from pathlib import Path

import pytest

from rulefront import InputError, read_table
from rulefront.runs import queue
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.run_file import copy_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import launch
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison, resume
from tests.waiting import until

SAVED = (Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront").read_bytes()


def launched(store):
    run_id = create_comparison(store, read_table("zoo"), Settings(methods=("one_r",), trials=1))
    launch(store, run_id)
    return run_id


def test_runs_wait_in_order_and_a_dead_worker_frees_its_place(monkeypatch):
    started = []
    monkeypatch.setattr(queue, "_start_worker", lambda store, run_id: started.append(run_id))
    store = Store()
    ids = [launched(Store(visitor=name)) for name in "abcde"]
    assert started == ids[:2] and [store.run(run_id).place for run_id in ids] == [None, None, 1, 2, 3]
    store.request_stop(ids[2])
    assert store.run(ids[2]).status == "stopped" and store.run(ids[3]).place == 1
    # "Running", with nobody holding its lock, is what a killed worker leaves.
    store.set_status(ids[0], "running")
    queue.advance(store.home)
    assert started[2:] == [ids[3]]
    resume(store, ids[2])
    launch(store, ids[2])
    assert [store.run(run_id).place for run_id in (ids[4], ids[2])] == [1, 2]


def test_a_worker_starts_the_next_run_with_nobody_watching(monkeypatch):
    monkeypatch.setenv("RULEFRONT_RUNS_AT_ONCE", "1")
    store = Store()
    first, second = launched(store), launched(store)
    assert store.run(second).place == 1
    until(lambda: not store.run(second).active)
    assert store.run(first).status == store.run(second).status == "finished"


def test_a_visitor_lists_only_their_own_runs_and_uploads():
    owner, other = Store(visitor="owner"), Store(visitor="other")
    run_id, upload = unpack_run(owner, SAVED), owner.add_upload("a.csv", b"x")
    assert [run.id for run in owner.runs()] == [run.id for run in Store().runs()] == [run_id] and other.runs() == []
    assert len(run_id) * 4 >= 96 and not other.run(run_id).editable
    assert owner.upload(upload) == ("a.csv", b"x") and not other.has_upload(upload)
    for guess in (lambda: other.find(run_id[:4]), lambda: other.run(run_id[:-1]), lambda: other.upload(upload)):
        with pytest.raises(InputError) as refusal:
            guess()
        assert run_id not in str(refusal.value)


def test_a_link_alters_nothing_but_can_be_copied():
    owner, guest = Store(visitor="owner"), Store(visitor="guest")
    run_id = unpack_run(owner, SAVED)
    owner.set_draft(run_id, "private")
    before = list(owner.db.iterdump())
    edited = load_context(guest, run_id).own_solution("ELSE high")
    changes = [
        lambda run_id: guest.rename(run_id, "Mine"),
        lambda run_id: guest.set_pins(run_id, []),
        lambda run_id: guest.set_notes(run_id, "Mine"),
        lambda run_id: save_own_rules(guest, run_id, edited),
        lambda run_id: resume(guest, run_id, trials=99),
        lambda run_id: guest.move(run_id, "starting", "waiting"),
        lambda run_id: guest.request_stop(run_id),
        lambda run_id: guest.delete(run_id),
    ]
    for change in changes:
        with pytest.raises(InputError, match="shared with you"):
            change(run_id)
    guest.set_draft(run_id, "Mine")
    assert guest.run(run_id).draft == ""
    copy = copy_run(guest, run_id)
    assert load_comparison(guest, copy).solutions == load_comparison(owner, run_id).solutions
    for change in changes:
        change(copy)
    assert list(owner.db.iterdump()) == before
