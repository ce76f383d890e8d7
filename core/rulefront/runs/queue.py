"""Starting runs as their turns come. The queue is in the store, so it outlives every process."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rulefront.runs.folder import private_lock, private_opener
from rulefront.runs.limits import runs_at_once
from rulefront.runs.store import Store
from rulefront.runs.turns import may_start

# At most one. It waits for a run until its input is closed, as it also is when this process ends.
_warm: list[Any] = []
_guard = threading.Lock()


def advance(home: Path) -> None:
    """Start as many waiting runs as there is room for. Anyone may call this at any time."""
    store = Store(home)
    with private_lock(home / "locks" / "queue.lock"):
        going, waiting = store.queue()
        for run in waiting:
            if may_start(run, going, runs_at_once()) and store.move(run.id, "waiting", "starting"):
                going.append(run)
                try:
                    _start_worker(store, run.id)
                except OSError as error:
                    store.set_status(run.id, "interrupted", f"Its worker could not start: {error.strerror}.")


def keep_a_worker_warm() -> None:
    """Have a worker load its libraries before it is needed, but not while the last one needs the cores."""
    with _guard:
        if not _warm or (_warm[0].poll() is not None and _warm[0].stdin.closed):
            _warm[:] = [_worker()]


def _start_worker(store: Store, run_id: str) -> None:
    with _guard:
        if _warm and not _warm[0].stdin.closed:
            with suppress(OSError), _warm[0].stdin as orders:
                orders.write(json.dumps([str(store.home), run_id]).encode())
                orders.flush()
                return
    with open(store.log_path(run_id), "ab", opener=private_opener) as log:
        _worker(str(store.home), run_id, log=log)


def _worker(*arguments: str, log: Any = None) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "rulefront.runs", *arguments],
        stdin=subprocess.DEVNULL if arguments else subprocess.PIPE,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
        # Out of reach of Ctrl+C. In a session of its own, Linux would ignore that the worker is nice.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
