"""What all compiled kernels share. numba's cache misses edits made here: clear `__pycache__` after one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core import caching, event
from numba.extending import intrinsic

COMPILING_NOTICE = "Compiling this method's kernels. That happens once, on first use, and may take a minute."

F = TypeVar("F", bound=Callable[..., Any])


class _Cache(caching.FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except (AttributeError, ImportError):
            # numba unpickles a cache before it sees that it is stale, and fails if a type in it has been renamed.
            return self.flush()


def kernel(function: F) -> F:
    """Compile a serial loop over arrays, and keep the result on disk. Division by zero gives inf or NaN."""
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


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

    class Listener(event.Listener):
        told = False

        def on_start(self, started: Any) -> None:
            if not self.told and started.data["dispatcher"].py_func.__module__.startswith("rulefront"):
                self.told = True
                notify()

        def on_end(self, _ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
