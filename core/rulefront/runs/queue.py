"""Runs take turns, first come first served. The queue is in the store, so it outlives every process."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from rulefront.errors import InputError
from rulefront.runs.limits import runs_at_once
from rulefront.runs.store import Store


def advance(home: Path) -> None:
    """Start as many waiting runs as there is room for. Anyone may call this at any time."""
    store = Store(home)
    if not store.ids_with_status("waiting"):
        return
    with FileLock(home / "locks" / "queue.lock"):
        # In this order, so that a run that moves on meanwhile is not missed.
        started = {*store.ids_with_status("starting"), *store.ids_with_status("running")}
        room = runs_at_once() - sum(_is_going(store, run_id) for run_id in started)
        for run_id in store.ids_with_status("waiting"):
            if room > 0 and store.move(run_id, "waiting", "starting"):
                room -= 1
                try:
                    _start_worker(store, run_id)
                except OSError as error:
                    store.set_status(run_id, "interrupted", f"Its worker could not start: {error.strerror}.")


def _is_going(store: Store, run_id: str) -> bool:
    try:
        return store.run(run_id).active
    except InputError:
        # It was interrupted, and has just been deleted.
        return False


def _start_worker(store: Store, run_id: str) -> None:
    with store.log_path(run_id).open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "rulefront.runs", str(store.home), run_id],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=store.home,
            # Out of reach of Ctrl+C. In a session of its own, Linux would ignore that the worker is nice.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
