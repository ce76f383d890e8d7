"""What a file of rules holds: JSON or rule text."""

import os
from collections.abc import Collection
from pathlib import Path

from rulefront.errors import InputError
from rulefront.reading.decoding import decode_text
from rulefront.rules.json_format import parse_json
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.statement import Statement
from rulefront.rules.text_parser import parse_text


def checked_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".txt"):
        raise InputError(f'Cannot tell how to save "{path}": the name must end in .json or .txt.')
    return suffix


def read_file(path: str | os.PathLike[str]) -> str:
    if Path(path).stat().st_size > MOST_CHARACTERS:
        raise InputError(f'"{path}" is larger than the limit of {MOST_CHARACTERS:,} bytes for rules.')
    return decode_text(Path(path).read_bytes())[0]


def parse_either(text: str, columns: Collection[str] | None = None) -> Statement:
    # JSON past the size limit is left to the text parser, which refuses it unread.
    is_json = len(text) <= MOST_CHARACTERS and text.lstrip().startswith("{")
    return parse_json(text) if is_json else parse_text(text, columns)
