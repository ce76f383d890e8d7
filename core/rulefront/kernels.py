"""What all compiled kernels share. numba's cache misses edits made here: clear `__pycache__` after one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock, Timeout
from numba import njit, types
from numba.core import caching
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from rulefront.kernel_compiler import OPTIONS, LoopCompiler, offer_as_part

COMPILING_NOTICE = "Compiling this method's kernels. That happens once, on first use, and takes some seconds."
_SECONDS_TO_LOAD, _SECONDS_TO_WAIT_FOR_ANOTHER = 0.7, 60

F = TypeVar("F", bound=Callable[..., Any])

_listeners: list[Callable[[], None]] = []


class _Cache(caching.FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        try:
            found = super().load_overload(*arguments)
        except (AttributeError, ImportError):
            # numba unpickles a cache before it sees that it is stale, and fails if a type in it has been renamed.
            found = self.flush()
        if found is None:
            _announce_compiling()
        return found


def kernel(function: F) -> F:
    """Compile a serial loop over arrays, and keep the result on disk. Division by zero gives inf or NaN.

    Called by another kernel, it becomes part of that one, and is spared the costly code for calls from Python.
    """
    compiled: Any = njit(cache=True, nogil=True, pipeline_class=LoopCompiler, **OPTIONS)(function)
    compiled._cache = _Cache(function)
    lock = Path(compiled._cache.cache_path, f"{function.__module__}.{function.__name__}.lock")
    compiled.compile = _in_turn(lock)(compiled.compile)

    @wraps(function)
    def called(*arguments: Any) -> Any:
        return compiled(*arguments)

    offer_as_part(called, function)
    return cast(F, called)


@contextmanager
def _in_turn(lock: Path) -> Iterator[None]:
    """If another process is compiling the same kernel, wait and take its result from the disk."""
    with ExitStack() as held:
        with suppress(OSError):
            try:
                held.enter_context(FileLock(lock).acquire(_SECONDS_TO_LOAD, poll_interval=0.01))
            except Timeout:
                _announce_compiling()
                held.enter_context(FileLock(lock).acquire(_SECONDS_TO_WAIT_FOR_ANOTHER))
        yield


def load_compiler() -> None:
    """Do now what the first kernel of a process would wait for, even one that is on the disk."""
    cpu_target.target_context.refresh()


@cache
def cache_folder() -> Path:
    return Path(_Cache(load_compiler).cache_path)


def _instruction(define: Callable[..., Any]) -> Callable[[Any], int]:
    return intrinsic(define)


@_instruction
def popcount(_typing: Any, word: Any) -> Any:
    """The number of set bits in a uint64, as int64. For use inside kernels."""
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_instruction
def lowest_bit(_typing: Any, word: Any) -> Any:
    """The position of a uint64's lowest set bit, as int64. For use inside kernels."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if a kernel has to be compiled because the cache does not hold it."""
    _listeners.append(notify)
    try:
        yield
    finally:
        with suppress(ValueError):
            _listeners.remove(notify)


def _announce_compiling() -> None:
    while _listeners:
        _listeners.pop()()
