"""Answers to standard output or a file, and notices to standard error."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rulefront.errors import InputError


def write_output(content: str | bytes, path: str | None) -> None:
    if path is not None:
        Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
        tell(f"Saved as {path}.")
    elif isinstance(content, bytes):
        raise InputError("This format is not text. Name a file with -o.")
    else:
        print(content.removesuffix("\n"))


def tell(*notices: str) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False))


def print_rows(rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
