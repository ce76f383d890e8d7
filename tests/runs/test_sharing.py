"""One store for many: the queue, and what a visitor may see and alter."""

import io
from pathlib import Path

import pytest

from rulefront import InputError, compare, read_table
from rulefront.analysis.protocol import Repeats
from rulefront.runs import allowance, queue, worker
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.run_file import copy_run, pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import launch
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, create_comparison, resume
from tests.waiting import until

SAVED = (Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront").read_bytes()


def launched(store):
    run_id = create_comparison(store, read_table("zoo"), Settings(methods=("one_r",), trials=1))
    launch(store, run_id)
    return run_id


def test_runs_wait_in_order_and_a_dead_worker_frees_its_place(started):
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


@pytest.fixture
def started(monkeypatch):
    """The runs that were given a place. No worker is started."""
    ids = []
    monkeypatch.setattr(queue, "_start_worker", lambda store, run_id: ids.append(run_id))
    return ids


def test_a_newcomer_starts_at_once_however_much_another_has_queued(started):
    ann = [launched(Store(visitor="ann")) for _ in range(5)]
    bob, cy = launched(Store(visitor="bob")), launched(Store(visitor="cy"))
    assert started == [ann[0], bob] and [Store().run(run_id).place for run_id in (cy, ann[1], ann[4])] == [1, 2, 5]


def test_a_single_user_has_every_place(started):
    assert [launched(Store()) for _ in range(3)][:2] == started


def test_visitors_take_turns_at_one_place(started, monkeypatch):
    monkeypatch.setenv("RULEFRONT_RUNS_AT_ONCE", "1")
    monkeypatch.setattr(worker, "coordinate_comparison", lambda *_: iter(()))
    owners = {launched(Store(visitor=name)): name for name in "aaabbc"}
    for turn in range(len(owners)):
        worker.work(Store(), started[turn], io.StringIO())
    assert "".join(owners[run_id] for run_id in started) == "abcaba"


def test_a_long_run_gives_way_and_then_ends_as_it_would_have(started, monkeypatch):
    monkeypatch.setenv("RULEFRONT_RUNS_AT_ONCE", "1")
    monkeypatch.setattr(worker, "turn_seconds", lambda: 0)
    ann, store, table = Store(visitor="ann"), Store(), read_table("heart")
    long = create_comparison(ann, table, Settings(methods=("cart",), trials=40))
    launch(ann, long)
    short = launched(Store(visitor="bob"))
    paused = worker.work(store, long, takes_turns=True)
    assert (paused.status, started) == ("waiting", [long, short]) and 0 < paused.steps[0].done < 40
    store.set_status(short, "stopped")
    queue.advance(store.home)
    assert started[2] == long and worker.work(store, long, takes_turns=True).status == "finished"
    assert load_comparison(store, long).solutions == compare(table, methods=["cart"], trials=40).solutions


def test_a_visitors_queued_work_has_a_limit(started, monkeypatch):
    ann, zoo, settings = Store(visitor="ann"), read_table("zoo"), Settings(methods=("cart", "one_r"), trials=5000)
    with pytest.raises(InputError, match="1,000,000 trials to go, and the limit on this server is 50,000"):
        create_benchmark(ann, [read_table("heart")], settings, Repeats(10, 10))
    monkeypatch.setenv("RULEFRONT_VISITOR_TRIALS", "10005")
    small = launched(ann)
    ann.set_status(small, "stopped")
    large = create_comparison(ann, zoo, settings)
    for more in (lambda: create_comparison(ann, zoo, settings), lambda: resume(ann, small, trials=6)):
        with pytest.raises(InputError, match="let your other runs end"):
            more()
    assert [(run.id, run.status) for run in ann.runs()] == [(large, "starting"), (small, "stopped")]
    create_comparison(Store(visitor="bob"), zoo, settings)
    create_benchmark(Store(), [read_table("heart")], settings, Repeats(10, 10))
    ann.set_status(large, "stopped")
    monkeypatch.setattr(allowance, "MOST_ACTIVE_RUNS", 1)
    resume(ann, small, trials=6)
    with pytest.raises(InputError, match="runs going or waiting"):
        launched(ann)


def test_a_visitors_storage_has_a_limit_and_old_uploads_give_way(monkeypatch):
    monkeypatch.setenv("RULEFRONT_VISITOR_MB", "1")
    ann, bob = Store(visitor="ann"), Store(visitor="bob")
    run_id = unpack_run(ann, SAVED)
    first, second = (ann.add_upload("a.csv", bytes(600_000)) for _ in range(2))
    with pytest.raises(InputError, match="the limit on this server is 1 MB"):
        ann.add_upload("a.csv", bytes(1_000_001))
    assert (ann.has_upload(first), ann.has_upload(second)) == (False, True)
    ann.set_notes(run_id, "x" * 400_000)
    ways = [lambda: unpack_run(ann, SAVED), lambda: copy_run(ann, run_id), lambda: launched(ann)]
    for more in [*ways, lambda: resume(ann, run_id, trials=99)]:
        with pytest.raises(InputError, match="Deleting runs"):
            more()
    assert len(ann.runs()) == 1 and unpack_run(bob, SAVED) and Store().add_upload("a.csv", bytes(2_000_000))
    ann.delete(run_id)
    assert unpack_run(ann, SAVED)


def test_a_withdrawn_link_stays_dead_and_a_new_one_works():
    owner = Store(visitor="owner")
    run_id = unpack_run(owner, SAVED)
    copy, keys = copy_run(Store(visitor="guest"), run_id), [None, "", "ü"]
    for _ in range(2):
        owner.withdraw_link(run_id)
        for key in keys:
            for read in (Store.run, pack_run, copy_run):
                with pytest.raises(InputError, match="link was withdrawn"):
                    read(Store(visitor="guest", key=key), run_id)
        keys.append(owner.link_key(run_id))
        guest = Store(visitor="guest", key=keys[-1])
        assert guest.run(run_id).name == owner.run(run_id).name and guest.run(copy).editable
        for owners_only in (guest.withdraw_link, guest.link_key):
            with pytest.raises(InputError, match="shared with you"):
                owners_only(run_id)
