"""A column that seems to hold varied numbers, which are read sooner than their repeats are found.

It answers as its `Cells` would. They are made only if it proves to hold more than plain numbers and gaps.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulefront.reading.cells import GAPS, GAPS_AMONG_NUMBERS, Cells, among, matching, tidy
from rulefront.reading.text_bytes import bytes_of, rows_holding, texts_with

_MOST_DIGITS = 16
# These rows are sure to be among the texts that `evident_mark` judges by.
_WITNESSES = 200
# A number that can be read with its own mark only, unlike 1.234.
_ONE_WAY = re.compile(r"[-+]?(\d+[.,](\d\d?|\d{4,})|(0|\d{4,})[.,]\d+)", re.ASCII)


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    """Each row's finite number, or NaN for a gap. `mark` is the one decimal mark that is written, if any is."""

    values: np.ndarray
    mark: Literal[".", ","] | None = None


@dataclass(frozen=True, eq=False)
class Numerals:
    """`entries` has each row's tidied text, or its number if those are `stored`. `code` makes the cells."""

    entries: pa.Array
    code: Callable[[], Cells]
    stored: Literal["numbers"] | None = None
    role: None = None

    @classmethod
    def of(cls, texts: pa.Array) -> "Numerals":
        return cls(tidy(texts), lambda: Cells.of(texts))

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def cells(self) -> Cells:
        return self.code()

    def rows_with(self, text: str) -> np.ndarray:
        return rows_holding(self.entries, text)

    def rows_matching(self, pattern: str) -> np.ndarray:
        """For a pattern that needs a letter."""
        return matching(self.entries, pattern, texts_with(self.entries, lambda data: data > ord("9")))

    def at(self, rows: np.ndarray) -> list[str]:
        return self.entries.take(rows).to_pylist()

    def take(self, rows: np.ndarray | slice) -> "Numerals":
        entries, code = self.entries[rows] if isinstance(rows, slice) else self.entries.take(rows), self.code
        return Numerals(entries, lambda: code().take(rows), self.stored)

    def texts(self) -> pd.Series:
        return self.entries.cast(pa.large_string()).to_pandas()

    @cached_property
    def plain(self) -> PlainNumbers | None:
        """None unless each text is a gap or a number as programs write it, and their decimal mark is beyond doubt."""
        found = PlainNumbers(_floats(self.entries)) if self.stored else _read(self.entries)
        return None if found is None or np.isinf(found.values).any() else found

    def may_be_codes(self) -> bool:
        """Whether some text has a leading zero, or more digits than a float holds."""
        if self.stored:
            return False
        offsets, data = bytes_of(self.entries)
        lengths = np.diff(offsets)
        starts = offsets[:-1][(data.take(offsets[:-1], mode="clip") == ord("0")) & (lengths > 1)]
        return bool(lengths.max() > _MOST_DIGITS or (data[starts + 1] >= ord("0")).any())


GridColumn: TypeAlias = Cells | Numerals


def _read(texts: pa.Array) -> PlainNumbers | None:
    offsets, data = bytes_of(texts)
    if len(data) == 0:
        return None
    # A text that ends in a digit must be a number, and any other a gap.
    last, filled = data.take(offsets[1:] - 1, mode="clip"), offsets[1:] > offsets[:-1]
    numbered = filled & (last >= ord("0")) & (last <= ord("9"))
    if (worded := filled & ~numbered).any():
        words = pc.unique(texts.filter(worded))
        if not (among(words, *GAPS) | matching(words, GAPS_AMONG_NUMBERS)).all():
            return None
    commas, points = data == ord(","), data == ord(".")
    mark: Literal[".", ","] | None = "," if commas.any() else "." if points.any() else None
    if mark == "," and points.any():
        return None
    if mark and not any(_ONE_WAY.fullmatch(text.as_py()) for text in texts[:_WITNESSES]):
        return None
    # In ASCII, the point comes two places after the comma.
    data = data + 2 * commas.view(np.uint8) if mark == "," else data
    buffers = [pa.py_buffer(part) for part in (np.packbits(numbered, bitorder="little"), offsets, data)]
    numerals = pa.Array.from_buffers(texts.type, len(texts), buffers)
    try:
        # A cast that fails is slow, so the first texts are tried alone.
        numerals[:_WITNESSES].cast(pa.float64())
        return PlainNumbers(_floats(numerals), mark)
    except pa.ArrowInvalid:
        return None


def _floats(entries: pa.Array) -> np.ndarray:
    return entries.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)
