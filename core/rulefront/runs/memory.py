"""Returning freed memory to the system, so that a run's processes do not each stay at their peak."""

import ctypes
import gc
import platform

import pyarrow as pa


def give_back_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
