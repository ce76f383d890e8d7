"""Reading a whole file that has a limit on its size."""

import os
from pathlib import Path

from rulefront.errors import InputError

_PIECE_BYTES = 2**20


def read_at_most(path: str | os.PathLike[str], limit: int, what: str) -> bytes:
    """A larger file is refused unread. A pipe does not tell its size, so it is read only as far as the limit."""
    size, pieces = Path(path).stat().st_size, []
    if size <= limit:
        with Path(path).open("rb") as file:
            wanted, size = max(size, _PIECE_BYTES), 0
            while size <= limit and (piece := file.read(wanted)):
                pieces.append(piece)
                size += len(piece)
    if size > limit:
        raise InputError(f'"{path}" is larger than the limit of {limit:,} bytes for {what}.')
    return b"".join(pieces)
