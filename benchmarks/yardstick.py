"""CPU time, and the unit that makes times from different computers comparable."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from sklearn.ensemble import RandomForestClassifier

from benchmarks.reference import load_table


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median CPU time, after one call that warms the kernels."""
    work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def yardstick_seconds() -> float:
    """CPU time for a random forest of 100 trees on spambase."""
    X, y = load_table("spambase")
    return cpu_seconds(lambda: RandomForestClassifier(100, random_state=0, n_jobs=1).fit(X, y), repeats=3)


def command_cost(home: Path, *arguments: str, **variables: str) -> tuple[float, float]:
    """Wall-clock seconds of a `rulefront` command, and the peak resident memory of all its processes together in GB."""
    command = [sys.executable, "-P", "-m", "rulefront", *arguments]
    environment = os.environ | {"RULEFRONT_HOME": str(home)} | variables
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return time.perf_counter() - start, peak / 2**30
