import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from distributed import LocalCluster

from benchmarks.browser import free_port, wait_for_port
from rulefront import InputError, read_table
from rulefront.analysis.protocol import Repeats
from rulefront.runs.benchmarking import load_records
from rulefront.runs.executors import DaskExecutor
from rulefront.runs.store import Store
from rulefront.runs.task_process import Hung
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, resume
from tests.runs.hanging_on_dask import hang
from tests.waiting import until

SETTINGS = Settings(methods=("cart", "rulecosi"), trials=6)
PLAN = Repeats(seeds=2, folds=5)
TASKS = 20


def create(store, plan=PLAN):
    return create_benchmark(store, [read_table("heart"), read_table("german")], SETTINGS, plan)


def finished_at(store):
    return {
        tuple(row[:3]): row[3] for row in store.db.execute("SELECT position, seed, fold, finished FROM fold_results")
    }


@pytest.fixture(scope="module")
def local_records(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("local"))
    return load_records(store, work(store, create(store)).id)


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start_process(*arguments):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        yield start_process


def test_there_is_one_result_for_each_table_method_seed_and_fold(local_records):
    assert (
        len({(r["dataset"], r["method"], r["seed"], r["fold"]) for r in local_records})
        == len(local_records)
        == 2 * TASKS
    )
    assert all(0.5 < r["balanced_accuracy"] <= 1 and r["rules"] >= 2 and r["micro_crep"] >= 1 for r in local_records)


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(local_records, start, tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    wait_for_port(port, start("dask", "scheduler", "--port", str(port), *quiet))
    options = ("--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path), *quiet)
    workers = [start("dask", "worker", address, *options) for _ in range(2)]
    store, executor = Store(), DaskExecutor(address)
    executor._client.wait_for_workers(2, timeout=120)
    killed_at = []

    def kill_a_worker_midway(run):
        if run.revision >= 4 and not killed_at:
            workers[0].kill()
            killed_at.append(run.revision)

    run = work(store, create(store), executor, kill_a_worker_midway)
    assert run.status == "finished" and killed_at[0] < TASKS
    assert load_records(store, run.id) == local_records


def test_a_trial_that_hangs_on_a_cluster_is_stopped():
    # The worker is under a nanny, as `dask worker` starts it by default.
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, closing(DaskExecutor(cluster.scheduler_address)) as executor:
        with pytest.raises(Hung, match="time limit of 1 s") as stopped:
            executor.submit(hang).result()
        # The coordinator needs `doing` to go on without that method.
        assert stopped.value.doing == "cart" and executor.submit(abs, -1).result() == 1


def test_a_killed_coordinator_resumes_without_repeating_work(local_records, start, home):
    store = Store()
    run_id = create(store)
    coordinator = start("rulefront.runs", str(home), run_id)
    until(lambda: store.run(run_id).revision >= 2)
    coordinator.kill()
    until(lambda: store.run(run_id).status == "interrupted")
    before = finished_at(store)
    assert 2 <= len(before) < TASKS
    resume(store, run_id)
    assert work(store, run_id).status == "finished"
    assert load_records(store, run_id) == local_records
    assert before.items() <= finished_at(store).items()


def test_a_scheduler_that_does_not_answer_is_named():
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(InputError, match=f"{address} does not answer"):
        DaskExecutor(address)


def test_stability_is_measured_on_request(local_records):
    store = Store()
    records = load_records(store, work(store, create(store, Repeats(1, 2, stability=True))).id)
    assert len(records) == 2 * 2 * len(SETTINGS.methods) and len({r["stability"] for r in records}) > 1
    assert all(0 <= r["stability"] <= 1 and 0 < r["interpretability"] <= 1 for r in records)
    assert {r["stability"] for r in local_records} == {None}
