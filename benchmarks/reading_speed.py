"""Reading large tables, beside pyarrow: `python -m benchmarks.reading_speed [--rows N] [--release FOLDER]`.

Each reading has a fresh process, and the readers take turns. Times are the least CPU time of the repeats. Memory is
what the process gained, at its peak and once the table was read, and is measured on Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.synthetic import synthetic_table

_WORDS = ["none", "very low", "low", "about average", "high", "very high", "not applicable", "refused"]
_READERS = {
    "rulefront": "from rulefront import read_table as read",
    ".csv": "from pyarrow.csv import read_csv as read",
    ".parquet": "from pyarrow.parquet import read_table as read",
}
# A small file of the same kind is read first, so that no import is timed.
_MEASURE = """
import re, sys, time
def megabytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
read(sys.argv[1])
before, start = megabytes("VmRSS"), time.process_time()
table = read(sys.argv[2])
print(time.process_time() - start, megabytes("VmHWM") - before, megabytes("VmRSS") - before)
"""


def tables(rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    X, y = synthetic_table(rows)
    random = np.random.default_rng(0)
    yield "numbers.csv", X.assign(label=y)
    yield "numbers.parquet", X.assign(label=y)
    text = X.assign(**{name: pd.qcut(X[name], len(_WORDS), labels=_WORDS) for name in X.columns[4:16]})
    yield "text.csv", text.assign(label=y)
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(10**8, size=rows), unit="s")
    keys = pd.Series(random.permutation(rows)).map("C{:08}".format)
    yield "text, a key and a time.csv", text.assign(x0=keys, x1=times, label=y)
    X, y = synthetic_table(rows // 50, 500)
    yield "wide.csv", X.assign(label=y)


def cost(reader: str, source: str | None, small: Path, large: Path) -> list[float]:
    """CPU seconds, and the MB at the peak and afterwards. `source` is the folder to import Rulefront from."""
    command = [sys.executable, "-c", _READERS[reader] + _MEASURE, str(small), str(large)]
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    return [float(figure) for figure in subprocess.check_output(command, env=environment).split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--release", metavar="FOLDER", help="another checkout to compare with")
    arguments = parser.parse_args()
    for name, frame in tables(arguments.rows):
        with tempfile.TemporaryDirectory() as folder:
            small, large = Path(folder, f"small {name}"), Path(folder, name)
            write = pd.DataFrame.to_csv if large.suffix == ".csv" else pd.DataFrame.to_parquet
            write(frame.iloc[:300, -5:], small, index=False)
            write(frame, large, index=False)
            readers: dict[str, tuple[str, str | None]] = {
                "pyarrow": (large.suffix, None),
                "rulefront": ("rulefront", None),
            }
            readers |= {"release": ("rulefront", f"{arguments.release}/core")} if arguments.release else {}
            turns = [[cost(*reader, small, large) for reader in readers.values()] for _ in range(arguments.repeats)]
            print(f"{name}: {len(frame):,} rows, {frame.shape[1]} columns, {large.stat().st_size / 1e6:.0f} MB")
        costs = np.min(turns, axis=0)
        for reader, (seconds, peak, kept) in zip(readers, costs, strict=True):
            times = f"{seconds:6.2f} s {seconds / costs[0, 0]:5.1f} times"
            print(f"  {reader:10}{times}, peak {peak:4.0f} MB, kept {kept:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
