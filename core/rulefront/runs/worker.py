"""The process that carries a run out, and how the dashboard starts one."""

import time
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from dataclasses import replace

from filelock import Timeout

from rulefront.errors import InputError, reason_for
from rulefront.runs.benchmarking import coordinate_benchmark
from rulefront.runs.comparing import coordinate_comparison
from rulefront.runs.damage import StoreError
from rulefront.runs.executors import Executor, LocalExecutor
from rulefront.runs.folder import private_lock, private_opener
from rulefront.runs.limits import turn_seconds
from rulefront.runs.queue import advance
from rulefront.runs.store import Run, Status, Store
from rulefront.runs.turns import is_awaited

_SECONDS_BETWEEN_LOOKS = 0.05
_LOOKS_BETWEEN_TURN_CHECKS = 5


def work(
    store: Store,
    run_id: str,
    executor: Executor | None = None,
    watch: Callable[[Run], None] | None = None,
    *,
    takes_turns: bool = False,
) -> Run:
    """Carry out a starting run, until it ends or is asked to stop. `watch` sees it as it goes.

    If it `takes_turns`, a long run goes back into the queue when another visitor waits.
    """
    try:
        # Others take the lock for an instant to see whether a worker lives.
        lock = private_lock(store.lock_path(run_id)).acquire(timeout=3)
    except Timeout:
        raise InputError("This run is already going in another process.") from None
    with lock:
        store.set_status(run_id, "running")
        status: Status = "finished"
        message = ""
        try:
            run = store.run(run_id)
            turn = _Turn(run)
            coordinate = coordinate_comparison if run.kind == "comparison" else coordinate_benchmark
            with closing(executor or LocalExecutor()) as pool:
                for look, _ in enumerate(coordinate(store, run, pool)):
                    if store.stop_requested(run_id):
                        status = "stopped"
                        break
                    if takes_turns and look % _LOOKS_BETWEEN_TURN_CHECKS == 0 and turn.is_over(store):
                        status = "waiting"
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
            with store.writing():
                store.set_status(run_id, status, message)
                store.end_turn(run_id)
                ended = store.run(run_id)
        except StoreError as error:
            # Others see the interruption from the freed lock.
            _log(store, run_id, f"{error}\n")
            return replace(store.run(run_id), status="interrupted", message=str(error))
    advance(store.home)
    return ended


class _Turn:
    """It ends only just after a result was saved, so that a run gets on however slow its trials are."""

    def __init__(self, run: Run) -> None:
        self._run_id, self._revision = run.id, run.revision
        self._end = time.monotonic() + turn_seconds()
        self._overtime = False

    def is_over(self, store: Store) -> bool:
        if time.monotonic() < self._end:
            return False
        before, self._revision = self._revision, store.run(self._run_id).revision
        was_overtime, self._overtime = self._overtime, True
        if not was_overtime or before == self._revision:
            return False
        going, waiting = store.queue()
        return is_awaited(self._run_id, waiting, going)


def launch(store: Store, run_id: str) -> None:
    """Have a starting run carried out, when its turn comes, in a process that outlives this one."""
    store.move(run_id, "starting", "waiting")
    advance(store.home)


def _log(store: Store, run_id: str, text: str) -> None:
    with suppress(OSError), open(store.log_path(run_id), "a", encoding="utf-8", opener=private_opener) as log:
        log.write(text)
