"""`kernel_compiler.py` extends numba's internals. What it compiles must do what numba's own would."""

import gc
import weakref

import numpy as np
import pytest
from numba import njit, types
from numba.core import codegen, event
from numba.core.errors import TypingError
from numba.core.runtime import _nrt_python, rtsys

from rulefront.kernels import kernel


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


def extremes(whole, small, real):
    return min(whole, small), max(small, real), min(real, 1), max(1.0, real), max(whole, small, 2), min(True, False)


def conversions(whole, small, real):
    return int(whole > 0), int(small), int(0.0 if np.isnan(real) else real)


def new_arrays(whole, small, real):
    return (
        np.zeros(small),
        np.zeros((2, small), dtype=np.uint8),
        np.zeros(shape=2, dtype=np.bool_),
        np.zeros(2, float),
        np.empty((0, small), np.int32),
        np.full((small, 2), real),
        np.full(2, small),
        np.full(2, whole > 0),
        np.full(2, real, np.float32),
    )


def comprehension(whole, small, real):
    return (np.array([whole * step for step in range(3)]) * real + small,)


def assert_same(ours, theirs):
    for our, their in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(our, their, strict=True)


@pytest.mark.parametrize("function", [extremes, conversions, new_arrays, comprehension])
def test_calls_give_what_numba_gives(function):
    ours, theirs = kernel(function), njit(function)
    for arguments in ((-7, np.int32(3), -2.5), (7, np.int32(0), np.nan)):
        assert_same(ours(*arguments), theirs(*arguments))


def indexing(table, flags, row):
    table[row, -1] += 2.75
    table[np.uint8(1), np.int16(-2)] = True
    flags[row] = table[-1, 0]
    return table, flags, table[row, 1], flags[-1], table[row], table[:, row], table[flags], table[0][row]


@pytest.mark.parametrize("arrange", [np.ascontiguousarray, np.asfortranarray, lambda table: table[::-1]])
def test_indexing_gives_what_numba_gives(arrange):
    def results(compiled, row):
        return compiled(arrange(np.arange(12, dtype=np.int32).reshape(3, 4)), np.zeros(3, bool), row)

    ours, theirs = kernel(indexing), njit(indexing)
    for row in (0, -2):
        assert_same(results(ours, row), results(theirs, row))


def test_an_impossible_shape_is_refused():
    make = kernel(lambda rows: np.zeros((rows, rows)))
    for rows, reason in ((-1, "negative dimensions"), (2**40, "too big")):
        with pytest.raises(ValueError, match=reason):
            make(rows)


def test_memory_is_kept_while_it_is_used_and_then_freed():
    @kernel
    def either(first, second, which):
        return first[1:] if which else second

    @kernel
    def mix(pair, turns):
        table, order = pair
        line, total = table[0], 0.0
        kept = [line]
        for turn in range(turns):
            both = (line, np.full(4, 1.0 + turn))
            line = either(both[1], table[turn], turn % 2)
            kept.append(both[0])
            for each in table[order]:
                total += each[0]
            for value in both[1][1:]:
                total += value
        return line, kept[-1], pair[0][1], total

    table, order = np.arange(20.0).reshape(5, 4).copy(), np.array([2, 1])
    mix((table, order), 0)
    was_counting = _nrt_python.memsys_stats_enabled()
    _nrt_python.memsys_enable_stats()
    try:
        before = rtsys.get_allocation_stats()
        found, given = mix((table, order), 5), weakref.ref(table)
        del table
        assert given() is not None
        assert_same(found, ([16.0, 17, 18, 19], [4.0, 4, 4], [4.0, 5, 6, 7], 105.0))
        del found
        after = rtsys.get_allocation_stats()
    finally:
        if not was_counting:
            _nrt_python.memsys_disable_stats()
    assert given() is None
    assert after.mi_alloc - before.mi_alloc == after.mi_free - before.mi_free > 0


def test_a_part_is_compiled_once_and_gets_no_machine_code_of_its_own(monkeypatch):
    @kernel
    def clipped(number):
        if number < 0:
            raise IndexError("below zero")
        return min(number, 5)

    @kernel
    def total(number):
        return clipped(1) + clipped(2) + clipped(number)

    @kernel
    def twice(number):
        return 2 * clipped(number)

    assert kernel(lambda: 0)() == 0
    finished, finish = [], codegen.JITCodeLibrary._finalize_specific
    monkeypatch.setattr(codegen.JITCodeLibrary, "_finalize_specific", lambda it: finished.append(it.name) or finish(it))
    with event.install_recorder("numba:run_pass") as passes:
        assert (total(9), twice(9)) == (8, 10)
    lowered = [each.data for _, each in passes.buffer if each.is_start and "_lowering" in each.data["name"]]
    assert [each["qualname"].split(".")[-1] for each in lowered] == ["clipped", "total", "twice"]
    assert [name.split(".")[-1] for name in finished] == ["total", "twice"]
    with pytest.raises(IndexError, match="below zero"):
        total(-1)


def test_numba_and_the_collector_are_left_as_they_were_even_after_an_error():
    with pytest.raises(TypingError):
        kernel(lambda number: max(number, "one"))(1)
    assert types.Function.get_call_type is types.BaseFunction.get_call_type
    assert gc.isenabled()
