"""The largest tables that are accepted."""

from rulefront.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 100


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file has {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table has {count:,} {what}, and the limit is {limit:,}.")
