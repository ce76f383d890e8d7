"""Where tasks run: on local processes, or on a Dask cluster."""

import multiprocessing
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from typing import Any, Protocol

from rulefront.errors import InputError
from rulefront.runs.task_process import TaskProcess

_SECONDS_TO_CONNECT = 5
# Where there is a fork server it imports these once, and each worker starts with them loaded.
_PRELOADED = ["rulefront.runs.tasks"]
_HAS_FORK_SERVER = "forkserver" in multiprocessing.get_all_start_methods()
# On a Dask worker, each thread's own process for its tasks.
_on_worker = threading.local()


class Task(Protocol):
    def done(self) -> bool: ...

    def result(self) -> Any: ...


class Executor(Protocol):
    def share(self, value: Any) -> Any:
        """A stand-in for a large value, to pass to many tasks."""

    def submit(self, function: Callable[..., Any], *args: Any) -> Task:
        """Tasks start in about the order of submission."""

    def notice(self) -> str:
        """What the user should know while waiting, if anything."""

    def close(self) -> None:
        """Abandon whatever has not finished."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def warm_up() -> None:
    """Have the workers' libraries load in the background while this process does something else."""
    if _HAS_FORK_SERVER:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(_PRELOADED)
        forkserver.ensure_running()


class LocalExecutor:
    """Each task has a process to itself, so one that hangs can be killed while the others go on.

    `fork` saves loading the libraries twice. It is safe only in a fresh process with no store open.
    """

    def __init__(self, workers: int | None = None, *, fork: bool = False) -> None:
        if not fork:
            warm_up()
        count = workers or available_cores()
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._started = [TaskProcess("fork", self._watched, self._lifeline) for _ in range(count if fork else 0)]
        self._idle = list(self._started)
        self._guard = threading.Lock()
        self._attendants = ThreadPoolExecutor(count)

    def share(self, value: Any) -> Any:
        return value

    def submit(self, function: Callable[..., Any], *args: Any) -> Task:
        return self._attendants.submit(self._attend, function, args)

    def notice(self) -> str:
        return ""

    def close(self) -> None:
        self._attendants.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            self._lifeline.close()
            for process in self._started:
                process.kill()
        self._attendants.shutdown()

    def _attend(self, function: Callable[..., Any], args: tuple) -> Any:
        with self._guard:
            if self._lifeline.closed:
                raise BrokenExecutor
            if not self._idle:
                self._started.append(TaskProcess("forkserver" if _HAS_FORK_SERVER else "spawn", self._watched))
                self._idle.append(self._started[-1])
            process = self._idle.pop()
        try:
            return process.call(function, args)
        finally:
            if not process.killed:
                self._idle.append(process)


class DaskExecutor:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('A scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"The Dask scheduler at {address} does not answer: {error}") from None
        self._submitted = 0

    def share(self, value: Any) -> Any:
        # A task and not a scatter: the scheduler keeps a task's input, so the value survives any worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_itself, value, pure=False)

    def submit(self, function: Callable[..., Any], *args: Any) -> Task:
        self._submitted += 1
        return self._client.submit(_killably, function, *args, pure=False, priority=-self._submitted)

    def notice(self) -> str:
        if self._client.status != "running":
            raise InputError("The connection to the Dask scheduler was lost.")
        return "" if self._client.nthreads() else "Waiting for workers to join the scheduler."

    def close(self) -> None:
        self._client.close()


def _killably(function: Callable[..., Any], *args: Any) -> Any:
    """Dask runs a task on a thread, which nothing can stop. So the thread hands it on to a process."""
    if not hasattr(_on_worker, "executor"):
        # Dask marks its workers as daemons, which may have no children. Ours end with their parent in any case.
        multiprocessing.current_process().daemon = False
        _on_worker.executor = LocalExecutor(1)
    try:
        return _on_worker.executor.submit(function, *args).result()
    except BrokenExecutor:
        # If the whole worker is being shut down, it goes during this second try, and Dask gives the task to another.
        return _on_worker.executor.submit(function, *args).result()


def _itself(value: Any) -> Any:
    return value
