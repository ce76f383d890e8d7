"""What is done ahead so that users need not wait: warm workers, compiling, and the ensemble's stored decisions."""

import runpy
import sys
import threading
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from xgboost import XGBClassifier

from rulefront import read_table
from rulefront.ensembles.forest import Forest
from rulefront.kernels import on_compile
from rulefront.runs import compiling, queue
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.run_file import copy_run, pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import launch, work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.waiting import until


@pytest.fixture
def warm(monkeypatch):
    monkeypatch.setattr(queue, "_warm", [])
    queue.keep_a_worker_warm()
    yield queue._warm[0]
    queue._warm[0].kill()
    queue._warm[0].wait()


def finished_in_the_background(store):
    run_id = create_comparison(store, read_table("heart"), Settings(methods=("one_r",), trials=2, careful=False))
    launch(store, run_id)
    until(lambda: store.run(run_id).status == "finished")
    return load_comparison(store, run_id).solutions


def test_a_warm_worker_takes_the_next_run_and_is_then_replaced(warm, monkeypatch):
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(queue, "_worker", lambda *_, **__: pytest.fail("another worker was started"))
        queue.keep_a_worker_warm()
        assert finished_in_the_background(Store())
    assert warm.wait(60) == 0
    queue.keep_a_worker_warm()
    assert queue._warm[0].poll() is None


def test_a_run_starts_though_the_warm_worker_has_died(warm):
    warm.kill()
    warm.wait()
    assert finished_in_the_background(Store())


def test_a_warm_worker_ends_with_its_server(warm):
    warm.stdin.close()
    assert warm.wait(120) == 0


@pytest.mark.parametrize("careful", [False, True])
def test_an_opened_run_has_the_ensembles_decisions_without_asking_it(careful, monkeypatch):
    store, settings = Store(), Settings(methods=("cart", "fbt"), trials=2, careful=careful)
    run_id = work(store, create_comparison(store, read_table("zoo"), settings), LocalExecutor(1)).id
    with monkeypatch.context() as meanwhile:
        meanwhile.delattr(Forest, "predict_proba")
        context = load_context(store, run_id)
        stored = [rows.classes_in(context.ensemble.said_on(rows)).tolist() for rows in context.problem.parts.values()]
    assert stored == [context.ensemble.forest.predict(r.features).tolist() for r in context.problem.parts.values()]
    assert all(solution.test.fidelity is not None for solution in load_comparison(store, run_id).solutions)


def test_a_method_is_ready_from_its_compiling_until_the_package_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    assert compiling.unready_methods()[:2] == ["cart", "frontier"]
    assert compiling.compile_method("cart") == []
    assert compiling.unready_methods()[0] == "frontier"
    monkeypatch.setattr(compiling, "_fingerprint", lambda: "newer")
    assert compiling.unready_methods()[0] == "cart"


def test_a_kernel_that_another_is_compiling_is_waited_for(tmp_path, monkeypatch):
    path = tmp_path / "doubling.py"
    path.write_text("from rulefront.kernels import kernel\n@kernel\ndef twice(n):\n    return 2 * n\n")
    monkeypatch.setitem(sys.modules, "doubling", ModuleType("doubling"))
    assert runpy.run_path(str(path), run_name="doubling")["twice"](2) == 4
    (lock,) = tmp_path.rglob("*.nbi")
    twice, told, found = runpy.run_path(str(path), run_name="doubling")["twice"], threading.Event(), []
    with on_compile(told.set), FileLock(lock.with_name("doubling.twice.lock")):
        (caller := threading.Thread(target=lambda: found.append(twice(3)))).start()
        assert told.wait(60) and not found
    caller.join()
    assert found == [6]


def test_a_copy_keeps_the_decisions_of_a_model_that_had_a_stand_in():
    random, store = np.random.default_rng(0), Store()
    X = pd.DataFrame(random.integers(0, 50, (400, 5)), columns=list("abcde"))
    X.loc[:40, "a"] = -9
    y = (X.a + X.b + random.normal(0, 25, 400) > 45).astype(int)
    model = XGBClassifier(n_estimators=30, n_jobs=1).fit(X, y)
    table = read_table(X.assign(y=y).to_csv(index=False).encode(), name="loans.csv", codes={"a": [-9]})
    run_id = create_comparison(store, table, Settings(methods=("cart",)), model=bytes(model.get_booster().save_raw()))
    store.set_status(run_id, "stopped")
    for each in (run_id, copy_run(store, run_id), unpack_run(store, pack_run(store, run_id))):
        context = load_context(store, each)
        rows, real = context.problem.parts["test"], model.predict(X.iloc[context.problem.row_numbers["test"]])
        assert (
            list(rows.classes_in(context.ensemble.said_on(rows)))
            == list(real)
            != list(context.ensemble.forest.predict(rows.features))
        )
