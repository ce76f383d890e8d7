"""The process that carries a run out, and how the dashboard starts one."""

import time
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from rulefront.errors import InputError, reason_for
from rulefront.runs.benchmarking import coordinate_benchmark
from rulefront.runs.comparing import coordinate_comparison
from rulefront.runs.database import StoreError
from rulefront.runs.executors import Executor, LocalExecutor
from rulefront.runs.queue import advance
from rulefront.runs.store import Run, Status, Store

_SECONDS_BETWEEN_LOOKS = 0.05


def work(
    store: Store, run_id: str, executor: Executor | None = None, watch: Callable[[Run], None] | None = None
) -> Run:
    """Carry out a starting run, until it ends or is asked to stop. `watch` sees it as it goes."""
    try:
        # Others take the lock for an instant to see whether a worker lives.
        lock = FileLock(store.lock_path(run_id)).acquire(timeout=3)
    except Timeout:
        raise InputError("This run is already going in another process.") from None
    with lock:
        store.set_status(run_id, "running")
        status: Status = "finished"
        message = ""
        try:
            run = store.run(run_id)
            coordinate = coordinate_comparison if run.kind == "comparison" else coordinate_benchmark
            with closing(executor or LocalExecutor()) as pool:
                for look, _ in enumerate(coordinate(store, run, pool)):
                    if store.stop_requested(run_id):
                        status = "stopped"
                        break
                    # A long run is watched less often, to leave the cores to its work.
                    if watch is not None and look % min(1 + look // 100, 10) == 0:
                        watch(store.run(run_id))
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
        except KeyboardInterrupt:
            status = "stopped"
        except BrokenExecutor:
            status, message = "interrupted", "A worker process ended abruptly, perhaps for lack of memory."
        except Exception as error:
            status, message = "interrupted", reason_for(error)
            _log(store, run_id, traceback.format_exc())
        try:
            store.set_status(run_id, status, message)
        except StoreError as error:
            # Others see the interruption from the freed lock.
            _log(store, run_id, f"{error}\n")
            return replace(store.run(run_id), status="interrupted", message=str(error))
    advance(store.home)
    return store.run(run_id)


def launch(store: Store, run_id: str) -> None:
    """Have a starting run carried out, when its turn comes, in a process that outlives this one."""
    store.move(run_id, "starting", "waiting")
    advance(store.home)


def _log(store: Store, run_id: str, text: str) -> None:
    with suppress(OSError), store.log_path(run_id).open("a", encoding="utf-8") as log:
        log.write(text)
