"""The largest tables that are accepted."""

from typing import BinaryIO

import numpy as np

from rulefront.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_BYTES = 10_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 100
_PIECE_BYTES = 2**18


def check_file_size(size: int, verb: str = "has") -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file {verb} {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB.")


def check_stream(stream: BinaryIO) -> None:
    """A compressed stream does not say how long it is, so it is counted, and none of it is kept."""
    size = 0
    while piece := stream.read(1_000_000):
        size += len(piece)
        check_file_size(size, "unpacks to over")
        check_unpacked_size(size)


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB."
        )


def check_lines(content: bytes) -> None:
    """What can be refused before a text is decoded."""
    start = 0
    while (end := start + MAX_LINE_BYTES) < len(content):
        start = max(content.rfind(b"\n", start, end), content.rfind(b"\r", start, end)) + 1
        if start == 0:
            raise InputError(f"The file has a line of over {MAX_LINE_BYTES / 1e6:,.0f} MB, which is the limit.")
    if len(content) > MAX_ROWS:
        check_shape(lines_in(content) - 1, 1)


def lines_in(content: bytes) -> int:
    return max(occurrences(content, "\n"), occurrences(content, "\r"))


def occurrences(content: bytes, text: str) -> int:
    """Of one or two ASCII characters. This is several times as fast as `bytes.count`, and as `in` for two."""
    if text[-1].encode() not in content:
        return 0
    data, count = np.frombuffer(content, np.uint8), 0
    for start in range(0, len(content), _PIECE_BYTES):
        piece = data[start : start + _PIECE_BYTES + len(text) - 1]
        found = piece == ord(text[0])
        count += int(np.count_nonzero(found[:-1] & (piece[1:] == ord(text[1])) if text[1:] else found))
    return count


def check_shape(rows: int, columns: int, subject: str = "The table") -> None:
    _check_count(rows, MAX_ROWS, "rows", subject)
    _check_count(columns, MAX_COLUMNS, "columns", subject)
    check_cells(rows * columns, subject)


def check_cells(cells: int, subject: str = "The table") -> None:
    _check_count(cells, MAX_CELLS, "cells", subject)


def _check_count(count: int, limit: int, what: str, subject: str) -> None:
    if count > limit:
        raise InputError(f"{subject} has {count:,} {what}, and the limit is {limit:,}.")
