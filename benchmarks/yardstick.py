"""CPU time, and the unit that makes times from different computers comparable."""

import statistics
import time
from collections.abc import Callable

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
