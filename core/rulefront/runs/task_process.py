"""A process that carries out one task at a time, and is killed if the task goes silent for too long."""

import gc
import math
import multiprocessing
import os
import signal
import sqlite3
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from rulefront.errors import InputError, reason_for
from rulefront.runs.damage import StoreError

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Set inside a task's process only.
_to_coordinator: Connection | None = None


class Hung(InputError):
    """A task was killed for its silence. `doing` is what it last said it was at."""

    def __init__(self, seconds: int, doing: str) -> None:
        super().__init__(
            f"A trial was stopped at the time limit of {seconds:,} s. RULEFRONT_TRIAL_SECONDS sets another limit."
        )
        self.seconds, self.doing = seconds, doing

    def __reduce__(self) -> tuple[type, tuple[int, str]]:
        # A Dask worker sends it to the coordinator.
        return Hung, (self.seconds, self.doing)


def allow(seconds: float, doing: str) -> None:
    """From inside a task: have it killed unless it ends, or calls this again, within so long."""
    if _to_coordinator is not None:
        _to_coordinator.send(("allow", (math.ceil(seconds), doing)))


class TaskProcess:
    """It ends when the far end of `lifeline` closes. A forked one is told of that end, to close its own copy."""

    def __init__(self, start_method: str, lifeline: Connection, far_end: Connection | None = None) -> None:
        context: Any = multiprocessing.get_context(start_method)
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, lifeline, far_end), daemon=True)
        self._process.start()
        theirs.close()
        self.killed = False

    def call(self, function: Callable[..., Any], args: tuple) -> Any:
        try:
            self._line.send((function, args))
            kind, value = self._line.recv()
            while kind == "allow":
                # Second by second, so that time spent suspended does not count.
                if not any(self._line.poll(1) for _ in range(value[0])):
                    self.kill()
                    raise Hung(*value)
                kind, value = self._line.recv()
        except (EOFError, OSError):
            self.kill()
            raise BrokenExecutor from None
        if kind == "error":
            raise value
        return value

    def kill(self) -> None:
        """By a signal, which needs no help from the task: a compiled loop never looks up."""
        if not self.killed:
            self.killed = True
            self._process.kill()
            self._process.join()


def _serve(line: Connection, lifeline: Connection, far_end: Connection | None) -> None:
    global _to_coordinator
    _to_coordinator = line
    if far_end is not None:
        far_end.close()
    threading.Thread(target=_end_with_coordinator, args=(lifeline,), daemon=True).start()
    # The collector need not look through the libraries again and again, nor unshare their pages by doing so.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # While the coordinator still reads the table. It is imported here so that a fork server can start without it.
    import_module("rulefront.kernels").load_compiler()
    with suppress(EOFError, OSError):
        while True:
            line.send(_outcome(*line.recv()))


def _outcome(function: Callable[..., Any], args: tuple) -> tuple[str, Any]:
    try:
        return "result", function(*args)
    except Exception as error:
        # Not the error itself, which a library may have filled with what cannot be sent.
        sent = (StoreError if isinstance(error, StoreError | sqlite3.Error) else InputError)(reason_for(error))
        sent.add_note(traceback.format_exc())
        return "error", sent


def _end_with_coordinator(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)
