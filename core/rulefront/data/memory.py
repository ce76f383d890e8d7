"""Giving freed memory back to the system, so that a process does not stay at its peak."""

import ctypes
import platform

import pyarrow as pa


def release_memory() -> None:
    """Arrow and the C library keep it for their own later use, which after a large table may never come."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
