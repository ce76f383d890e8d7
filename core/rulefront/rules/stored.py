"""What a file of rules holds: JSON or rule text."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path

from rulefront.data.bounded import read_at_most
from rulefront.data.records import to_data
from rulefront.errors import InputError
from rulefront.reading.decoding import decode_text
from rulefront.rules.json_format import parse_json
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.model_schema import ModelSchema
from rulefront.rules.statement import Statement
from rulefront.rules.text_parser import parse_text

_SCHEMA_HEADING = "# How the training rows were read, and what they were like. Leave these lines as they are."
_SCHEMA_MARK = "#schema:"


def checked_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".txt"):
        raise InputError(f'Cannot tell how to save "{path}": the name must end in .json or .txt.')
    return suffix


def read_file(path: str | os.PathLike[str]) -> str:
    return decode_text(read_at_most(path, MOST_CHARACTERS, "rules"))[0]


def parse_either(text: str, columns: Collection[str] | None = None) -> Statement:
    # JSON past the size limit is left to the text parser, which refuses it unread.
    is_json = len(text) <= MOST_CHARACTERS and text.lstrip().startswith("{")
    return parse_json(text) if is_json else parse_text(text, columns)


def schema_lines(schema: ModelSchema | None) -> list[str]:
    """Comments that hold the schema as JSON, with a line for each column."""
    if schema is None:
        return []
    data = to_data(schema)
    columns = ",\n".join(json.dumps({name: column})[1:-1] for name, column in data.pop("columns").items())
    lines = f'{json.dumps(data)[:-1]}, "columns": {{\n{columns}}}}}'.split("\n")
    return ["", _SCHEMA_HEADING, *(f"{_SCHEMA_MARK} {line}" for line in lines)]


def schema_in(text: str) -> ModelSchema | None:
    """The schema in JSON or rule text that has been found valid."""
    if text.lstrip().startswith("{"):
        data = json.loads(text).get("schema") if '"schema"' in text else None
    elif lines := re.findall(rf"(?:^|[\r\n]){_SCHEMA_MARK}([^\r\n]*)", text):
        try:
            data = json.loads("".join(lines))
        except (ValueError, RecursionError):
            raise InputError(
                f'The lines that start with "{_SCHEMA_MARK}" are damaged. Restore or remove them.'
            ) from None
    else:
        data = None
    return None if data is None else ModelSchema.from_data(data)
