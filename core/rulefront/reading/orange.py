"""Orange's tables: delimited text or a sheet, with each column's type and role in the header."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rulefront.reading.cells import Cells
from rulefront.reading.grid import CellGrid

_TYPE = re.compile(r"[cdst]?|continuous|discrete|string|text|time|\S+( \S+)+")
_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|(\\ |[^ =])+=(\\ |\S)*)( +|$))*")
_ROLES: dict[str, Any] = {"c": "target", "w": "weight", "m": "ignored", "i": "ignored"}
_NAME = re.compile(r"(?:(?=..?#)([cmiw]?)([CDST]?)([cmiw]?)#)?(.*)", re.DOTALL)
_MOST_ROWS = 12


def as_orange(grid: CellGrid) -> CellGrid:
    """Orange writes types and roles in two rows below the names, or before each, as in cD#risk."""
    head = min(len(grid.columns[0]), _MOST_ROWS) if grid.columns else 0
    early = {
        place: row
        for place, row in enumerate(zip(*(cells.at(np.arange(head)) for cells in grid.columns), strict=True))
        if any(row)
    }
    for (first, names), (top, types) in pairwise(early.items()):
        place, flags = next(((place, row) for place, row in early.items() if place > top), (top, ()))
        if not all(map(_FLAGS.fullmatch, flags)) and top + 1 not in early:
            place, flags = top, ("",) * len(names)
        parts = [found.groups("") for found in map(_NAME.fullmatch, names) if found and first == 0]
        # Single letters could be data, as could a row of several words, and C# could be a name.
        if any((before or after) and kind for before, kind, after, _ in parts):
            return _declared(grid, [(name, kind.lower(), a or b) for a, kind, b, name in parts], first + 1)
        telling = {"continuous", "discrete"} & {*types} or (
            first == 0 and {"c", "d"} & {*types} and {"", "class"} & {*flags}
        )
        if telling and flags and all(map(_TYPE.fullmatch, types)) and all(map(_FLAGS.fullmatch, flags)):
            return _declared(grid, list(zip(names, types, flags, strict=True)), place + 1)
    return grid


def _declared(grid: CellGrid, headings: list[tuple[str, str, str]], top: int) -> CellGrid:
    """The rows from `top` on, under each column's name, type and flags."""
    blank = [cells.rows_with("") for cells in grid.columns]
    rows, names, columns = np.flatnonzero(~np.logical_and.reduce(blank)[top:]) + top, [], []
    for column, gaps, (name, kind, flag) in zip(grid.columns, blank, headings, strict=True):
        if gaps.all():
            continue
        names.append(name)
        cells = column.cells
        if kind not in ("c", "continuous", "t", "time", ""):
            cells = Cells.of(cells.texts.to_pandas().replace(["?", "~", "nan"], ""), "text").take(cells.codes)
        role = next((_ROLES[word[0]] for word in re.split(r"(?<!\\) +", flag) if word.isalpha()), None)
        columns.append(replace(cells.take(rows), role=role, stored=cells.stored or "some with points"))
    return replace(grid, columns=columns, names=names)
