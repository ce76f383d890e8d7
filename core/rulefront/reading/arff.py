"""ARFF as Weka reads it, and KEEL, which adds ranges, inputs and outputs. No maintained library reads either."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pandas as pd

from rulefront.data import limits
from rulefront.errors import InputError, listing
from rulefront.reading.cells import Cells
from rulefront.reading.grid import CellGrid
from rulefront.reading.options import ReadOptions

WEIGHT = "row weight"
START = re.compile(r"(?i)(?:\s*+%.*+)*+\s*+@(relation|attribute)\s")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# For Weka, commas and spaces alike set values apart. In KEEL's files, a value may hold spaces.
_WEKA = re.compile(rf"""{_QUOTED}|%.*|[{{}}'"]|[^\x00- ,{{}}%'"]+""")
_KEEL = re.compile(rf"{_QUOTED}|^%.*|[{{}}]|[^\s,{{}}](?:[^,{{}}]*[^\s,{{}}])?")
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)")
_NUMBER = r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)|nan|"
_JAVA = dict(
    zip(("yyyy", "yy", "MMM", "MM", "M", "dd", "d", "HH", "mm", "ss"), (f"%{c}" for c in "YybmmddHMS"), strict=True)
)
_NUMBERS = ("numeric", "real", "integer")


def arff_grid(text: str, encoding: str) -> CellGrid:
    token = _KEEL if re.search(r"(?im)^\s*@(in|out)puts?\b", text[: limits.MAX_LINE_BYTES]) else _WEKA
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    names, types, listed, outputs = _declarations(lines, token)
    limits.check_shape(len(re.findall(r"(?m)^[ \t]*[^\s%@]", text)), len(names))
    zeros = [
        values[0] if values and kind == "{" else "0" if kind in _NUMBERS else "?"
        for values, kind in zip(listed, types, strict=True)
    ]
    rows = [_row(number, values, zeros) for number, line in lines if (values := _tokens(token, line))]
    written = pd.DataFrame(rows, columns=range(len(names) + 1), dtype="str")
    columns = []
    for (_, texts), name, kind, values in zip(
        written.items(), [*names, WEIGHT], [*types, "real"], [*listed, []], strict=True
    ):
        codes, found = texts.factorize()
        distinct = pd.Series([_unquoted(value) for value in found.tolist()], dtype="str")
        if kind == "{" and (odd := {*distinct} - {*map(_unquoted, values), ""}):
            raise InputError(f'"{name}" has {listing(sorted(odd), 3)}, which its declaration does not list.')
        if kind in _NUMBERS and (odd := {*distinct[~distinct.str.fullmatch(_NUMBER)]}):
            raise InputError(f'"{name}" is declared to hold numbers, but has {listing(sorted(odd), 3)}.')
        if kind == "date" and values:
            pattern = re.sub(
                r"'(.*?)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA.get(part[0], "?"), _unquoted(values[0])
            )
            times = pd.to_datetime(distinct, format=pattern, errors="coerce", utc=True)
            distinct = times.dt.tz_localize(None).astype("str").where(times.notna(), distinct)
        cells = Cells.of(distinct, "numbers" if kind in _NUMBERS else "text").take(codes)
        columns.append(replace(cells, role="target" if name in outputs else None))
    if (weights := columns.pop()).texts.to_pylist() not in ([], ["1"]):
        names, columns = [*names, WEIGHT], [*columns, replace(weights, role="weight")]
    return CellGrid(columns, ReadOptions(encoding=encoding), names=names)


def _declarations(lines: Iterator[tuple[int, str]], token: re.Pattern[str]) -> tuple[list[Any], ...]:
    """Each column's name and type, and its categories or its pattern of dates; then the names of the outputs."""
    names, types, listed, outputs = (list[Any]() for _ in range(4))
    for number, line in lines:
        keyword, *rest = _tokens(_WEKA, line) or [""]
        if keyword.lower() == "@data":
            return names, types, listed, outputs
        if keyword.lower() in ("@output", "@outputs"):
            outputs = rest
        elif (found := _ATTRIBUTE.match(line)) and (kind := found[2].lower()) in (*_NUMBERS, "{", "string", "date"):
            names.append(_unquoted(found[1]))
            types.append(kind)
            listed.append([*takewhile("}".__ne__, _tokens(token, found[3]))] if kind in ("{", "date") else [])
        elif keyword.lower() not in ("", "@relation", "@input", "@inputs"):
            raise InputError(f"Line {number} declares no ARFF column of numbers, categories, text or dates.")
    raise InputError("The ARFF file has no @data line.")


def _tokens(token: re.Pattern[str], line: str) -> list[str]:
    found = token.findall(line)
    return found[:-1] if found and found[-1].startswith("%") else found


def _row(number: int, values: list[str], zeros: list[str]) -> list[str]:
    """The cells, and then the weight. `zeros` are the values that a sparse row leaves out."""
    weight = "1"
    if "'" in values or '"' in values:
        raise InputError(f"Line {number} has a quote that is not closed.")
    if len(values) > 3 and values[-3] == "{" and values[-1] == "}":
        values, weight = values[:-3], values[-2]
    if values[0] == "{":
        given = dict(zip(values[1:-1:2], values[2:-1:2], strict=False))
        sparse, values = values, [given.pop(str(place), zero) for place, zero in enumerate(zeros)]
        if given or len(sparse) % 2 or sparse[-1] != "}":
            raise InputError(f"Line {number} must pair column numbers from 0 to {len(zeros) - 1} with values.")
    if len(values) != len(zeros):
        raise InputError(f"Line {number} has {len(values)} values, but {len(zeros)} columns are declared.")
    return [*values, weight]


def _unquoted(value: str) -> str:
    if value[0] not in "'\"":
        return "" if value in ("?", "<null>") else value
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r", "t": "\t"}.get(found[1], found[1]), value[1:-1])
