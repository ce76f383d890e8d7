"""Whole commands, start-up included and kernels warm: `python -m benchmarks.search_speed`.

Times are wall-clock, so run it on an idle computer with at least two cores.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from benchmarks.reference import SHARED
from benchmarks.yardstick import yardstick_seconds
from rulefront.learners.registry import STUDY_METHODS


def measured(*arguments: str) -> tuple[float, float]:
    """Seconds, and the peak of the resident memory of all its processes together, in GB."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "rulefront", *arguments, "--methods", ",".join(STUDY_METHODS)]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, env=os.environ | {"RULEFRONT_HOME": home}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
            time.sleep(0.2)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(command)}")
        return time.perf_counter() - start, peak / 2**30


def main() -> None:
    yardstick = yardstick_seconds()
    measured("compare", "heart", "--trials", "5")
    print(f"The five methods of the study at 50 trials each. One yardstick is {yardstick:.2f} s.")
    for name in ("german", "spambase"):
        seconds, memory = measured("compare", str(SHARED / "data" / f"{name}.csv"), "--workers", "2")
        print(f"compare {name}: {seconds:.1f} s, {seconds / yardstick:.1f} yardsticks, {memory:.2f} GB", flush=True)
    protocol = ("benchmark", "german", "heart", "--seeds", "1", "--folds", "10")
    one, two = (measured(*protocol, "--workers", workers)[0] for workers in "12")
    print(f"benchmark of 20 folds: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times the throughput")


if __name__ == "__main__":
    main()
