"""Arrow's texts as bytes, which numpy searches many times as fast as a pattern searches texts."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def bytes_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each text starts, with the end of the last one, and the bytes of them all."""
    if len(texts) == 0:
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    _, starts, data = texts.buffers()
    width = np.int64 if texts.type == pa.large_string() else np.int32
    offsets = np.frombuffer(starts, width, texts.offset + len(texts) + 1)[texts.offset :]
    return offsets - offsets[0] if offsets[0] else offsets, np.frombuffer(data or b"", np.uint8)[
        offsets[0] : offsets[-1]
    ]


def texts_with(texts: pa.Array, test: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Which texts have a byte that passes the test."""
    offsets, data = bytes_of(texts)
    passes, found = test(data), np.zeros(len(texts), dtype=bool)
    if np.count_nonzero(passes) < len(texts) / 8:
        found[offsets.searchsorted(np.flatnonzero(passes).astype(offsets.dtype), side="right") - 1] = True
    else:
        filled = offsets[1:] > offsets[:-1]
        found[filled] = np.logical_or.reduceat(passes, offsets[:-1][filled])
    return found


def with_digits(texts: pa.Array) -> np.ndarray:
    return texts_with(texts, lambda data: (data >= ord("0")) & (data <= ord("9")))


def rows_holding(texts: pa.Array, text: str) -> np.ndarray:
    if text:
        return pc.equal(texts, pa.scalar(text, texts.type)).to_numpy(zero_copy_only=False)
    offsets = bytes_of(texts)[0]
    return offsets[1:] == offsets[:-1]
