from dataclasses import replace

import pytest

from rulefront import InputError, compare, read_table
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison, resume

TABLE = read_table("heart")
SETTINGS = Settings(methods=("cart", "rulecosi"), trials=15)


def found(comparison):
    return {s.id: (s, s.trials) for s in comparison.solutions}


def expected(settings):
    return found(compare(TABLE, methods=settings.methods, trials=settings.trials))


def test_a_stored_run_equals_one_in_memory_and_can_be_extended():
    store = Store()
    run_id = create_comparison(store, TABLE, replace(SETTINGS, methods=("cart",), trials=20))
    assert work(store, run_id).status == "finished"
    resume(store, run_id, methods=["rulecosi"], trials=30)
    run = work(store, run_id)
    assert {step.name: step.state for step in run.steps} == dict.fromkeys(["cart", "ensemble", "rulecosi"], "finished")
    assert found(load_comparison(Store(), run_id)) == expected(replace(SETTINGS, trials=30))


def test_a_stopped_run_keeps_what_it_finished_and_resumes_to_the_same_end():
    store, settings = Store(), replace(SETTINGS, trials=80)
    run_id = create_comparison(store, TABLE, settings)
    run = work(store, run_id, watch=lambda run: run.revision > 3 and store.request_stop(run_id))
    partial = found(load_comparison(store, run_id))
    assert run.status == "stopped" and run.resumable
    resume(store, run.id)
    work(store, run_id)
    whole = found(load_comparison(store, run_id))
    assert whole == expected(settings)
    assert set() < set(partial) < set(whole)


def test_a_failing_method_gives_its_reason_and_leaves_the_others():
    store = Store()
    run_id = create_comparison(store, TABLE, replace(SETTINGS, methods=("cart", "one_r"), trials=3))
    broken = replace(store.run(run_id).settings, params={"cart": {"no_such_limit": 1}})
    store.db.execute("UPDATE runs SET settings = ?", (broken.to_json(),))
    store.db.commit()
    assert work(store, run_id).status == "finished"
    comparison = load_comparison(store, run_id)
    assert "no_such_limit" in comparison.failures["cart"] and comparison.pick("one_r")


def test_deleting_a_run_removes_its_table_and_no_other():
    store = Store()
    first, second = (create_comparison(store, TABLE, SETTINGS) for _ in range(2))
    store.set_status(first, "stopped")
    store.delete(first)
    assert [row[0] for row in store.db.execute("SELECT run FROM run_tables")] == [second]
    assert store.table(second).frame.equals(TABLE.frame)


def test_of_two_who_resume_at_once_only_one_does():
    store = Store()
    run_id = create_comparison(store, TABLE, SETTINGS)
    store.set_status(run_id, "stopped")
    seen_by_both = store.run(run_id)
    store.reopen(seen_by_both, SETTINGS)
    with pytest.raises(InputError, match="still going"):
        Store().reopen(seen_by_both, SETTINGS)
