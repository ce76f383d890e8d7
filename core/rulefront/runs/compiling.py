"""Compiling the methods' kernels ahead of their first use, on all cores."""

import hashlib
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from warnings import catch_warnings

import numba
from numba.core.registry import cpu_target
from threadpoolctl import threadpool_limits

import rulefront
from rulefront.data.labels import encode_labels
from rulefront.ensembles.models import default_ensemble
from rulefront.errors import TableWarning
from rulefront.kernels import cache_folder
from rulefront.learners.registry import DEFAULT_METHODS, METHODS, learner
from rulefront.reading.sheet import read_table
from rulefront.runs.executors import LocalExecutor, available_cores
from rulefront.search.compare import compare

# CART gives a run its first points, and Frontier its recommendation.
_IN_ORDER = tuple(dict.fromkeys(("cart", "frontier", *DEFAULT_METHODS, *METHODS)))
_SECONDS_BETWEEN_LOOKS = 0.1
# Each process compiles what the kernels share anew, and holds half a gigabyte.
_MOST_PROCESSES = 4

_in_background: list[subprocess.Popen] = []


def unready_methods() -> list[str]:
    """Those that have not been compiled ahead since the package changed. Their first use compiles them in any case."""
    return [method for method in _IN_ORDER if not _mark(method).exists()]


def still_compiling() -> list[str]:
    """The methods that this process is having compiled in the background, in their order."""
    return unready_methods() if any(process.poll() is None for process in _in_background) else []


@contextmanager
def compiling_in_background() -> Iterator[None]:
    """Run `rulefront compile` meanwhile if there is need, giving way to pages and to training."""
    if not unready_methods():
        yield
        return
    program = "import os; getattr(os, 'nice', int)(15); from rulefront.cli import main; main(['compile'])"
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    _in_background.append(process)
    try:
        yield
    finally:
        # Its workers end with it.
        process.kill()


def compile_methods() -> Iterator[tuple[str, list[str]]]:
    """Each method as it is ready, with the reasons for any failure."""
    with closing(LocalExecutor(min(available_cores(), _MOST_PROCESSES))) as executor:
        tasks = {method: executor.submit(compile_method, method) for method in _IN_ORDER}
        while tasks:
            for method in [method for method, task in tasks.items() if task.done()]:
                yield method, tasks.pop(method).result()
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def compile_method(method: str) -> list[str]:
    reasons: list[str] = []
    with threadpool_limits(1), catch_warnings(action="ignore", category=TableWarning):
        # Two classes and many, numbers and categories: between them they reach every kernel.
        for sample in ("heart", "zoo"):
            reasons += compare(read_table(sample), methods=[method], trials=4, careful=False).failures.values()
        if method == "intrees":
            _read_a_fitted_model()
    with suppress(OSError):
        for stale in cache_folder().glob(f"{method}.*.ready"):
            stale.unlink()
        _mark(method).touch()
    return reasons


def _read_a_fitted_model() -> None:
    """Only a user's own XGBoost is searched for a number that it took for a gap."""
    table = read_table("heart")
    X, y = table.X.select_dtypes("number"), encode_labels(table.y)[1]
    learner("intrees", ensemble=default_ensemble(0).fit(X, y)).fit(X, y)


def _mark(method: str) -> Path:
    return cache_folder() / f"{method}.{_fingerprint()}.ready"


@cache
def _fingerprint() -> str:
    """Of what numba's cache rests on."""
    changed = max(path.stat().st_mtime for path in Path(rulefront.__file__).parent.rglob("*.py"))
    facts = (sys.version, numba.__version__, cpu_target.target_context.codegen().magic_tuple(), changed)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
