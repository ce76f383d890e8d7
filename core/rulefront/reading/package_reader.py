"""Run as a program: a Stata, SPSS or SAS file comes in, and its values and metadata go out as JSON."""

import io
import json
import sys
from typing import Any

import pyreadstat


def read(content: bytes, kind: str, encoding: str | None, most_cells: int, most_bytes: int) -> dict[str, Any]:
    """The values of a table that is too large are left unread."""
    reader, values = getattr(pyreadstat, f"read_{kind}"), {}
    options: dict[str, Any] = {"output_format": "dict"} | ({"encoding": encoding} if encoding and kind != "por" else {})
    facts = reader(io.BytesIO(content), **options, **({} if kind == "sas7bcat" else {"metadataonly": True}))[1]
    width = sum(facts.variable_storage_width.values())
    rows = facts.number_rows or len(content) // max(width, 8 * (facts.number_columns or 1))
    if kind != "sas7bcat" and rows * facts.number_columns <= most_cells and rows * width <= most_bytes:
        # SPSS's missing codes are plain numbers, which a later file may hold too. Stata's and SAS's come as gaps.
        values, facts = reader(io.BytesIO(content), **options, **({"user_missing": True} if kind == "sav" else {}))
    labels = {name: list(labels.items()) for name, labels in facts.value_labels.items()}
    return vars(facts) | {"values": values, "value_labels": labels, "rows": rows, "bytes": rows * width}


if __name__ == "__main__":
    found = read(sys.stdin.buffer.read(), *json.loads(sys.argv[1]))
    sys.stdout.write(json.dumps(found, default=lambda value: getattr(value, "tolist", value.__str__)()))
