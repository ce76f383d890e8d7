"""Answers to standard output or a file, and notices to standard error."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from rulefront.data.saving import replace_file, same_file
from rulefront.errors import InputError
from rulefront.runs.folder import home_folder


def write_output(content: str | bytes | Iterator[bytes], path: str | None) -> None:
    """An iterator gives text in UTF-8, piece by piece."""
    if path is not None:
        refuse_overwriting(path, *map(str, home_folder().glob("runs.sqlite*")))
        replace_file(path, content)
        tell(f"Saved as {path}.")
    elif isinstance(content, bytes):
        raise InputError("This format is not text. Name a file or a folder with -o.")
    elif isinstance(content, str):
        print(content.removesuffix("\n"))
    else:
        sys.stdout.writelines(piece.decode() for piece in content)


def refuse_overwriting(output: str | None, *inputs: str | None) -> None:
    if output is not None and same_file(output, filter(None, inputs)):
        raise InputError(f'"{output}" is an input, which -o would overwrite. Name another file.')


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
