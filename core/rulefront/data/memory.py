"""Giving back the memory that Arrow has freed."""

import pyarrow as pa


def release_memory() -> None:
    """Arrow keeps it for its own later use, which after a large table may never come."""
    pa.default_memory_pool().release_unused()
