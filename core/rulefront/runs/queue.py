"""Starting runs as their turns come. The queue is in the store, so it outlives every process."""

import subprocess
import sys
from pathlib import Path

from rulefront.runs.folder import private_lock, private_opener
from rulefront.runs.limits import runs_at_once
from rulefront.runs.store import Store
from rulefront.runs.turns import may_start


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


def _start_worker(store: Store, run_id: str) -> None:
    with open(store.log_path(run_id), "ab", opener=private_opener) as log:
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
