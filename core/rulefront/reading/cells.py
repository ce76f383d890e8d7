"""A column of a file as text. All later work is done once per distinct text, not once per row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulefront.reading.text_bytes import rows_holding, texts_with

Stored: TypeAlias = Literal["text", "numbers", "some with points", "some with commas"]

# These say "no value" in any column.
GAPS = (
    *("", "?", "NaN", "nan", "NULL", "<NA>", "NaT", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"),
)
# These say so only among numbers or dates: NA is also a region, and - a test result.
GAPS_AMONG_NUMBERS = r"(?i)^(n[/.]?a\.?|nan|null|nil|[-–—.]+|0000-00-00[ 0:]*)$"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00\x{feff}\x{200b}\x{200e}\x{200f}\x{202a}-\x{202c}]"


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i holds `texts[codes[i]]`. Each text occurs, and they all differ unless the cells are `uncoded`.

    `stored` is the type that the file itself gives the column. Stored numbers are written with a decimal point,
    except that among numbers typed as text they take the mark of those. `untidied` has the cells as the file
    has them, where that differs. The file may also declare a `role`, `labels` for codes, and `missing` codes.
    """

    codes: np.ndarray
    texts: pa.Array
    stored: Stored | None = None
    untidied: "Cells | None" = None
    role: Literal["target", "weight", "ignored"] | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()

    @classmethod
    def of(cls, texts: pd.Series | pa.Array | pa.ChunkedArray, stored: Stored | None = None) -> Self:
        array = pa.array(texts, pa.large_string()) if isinstance(texts, pd.Series) else texts
        written = (array.fill_null("") if array.null_count else array).dictionary_encode()
        written = written.combine_chunks() if isinstance(written, pa.ChunkedArray) else written
        codes, distinct = written.indices.to_numpy(), written.dictionary.cast(pa.large_string())
        if (tidied := tidy(distinct)).equals(distinct):
            return cls(codes, tidied, stored)
        merged = tidied.dictionary_encode()
        return cls(merged.indices.to_numpy()[codes], merged.dictionary, stored, Cells(codes, distinct))

    @classmethod
    def uncoded(cls, texts: pa.ChunkedArray) -> Self:
        """A text for each row. Finding the distinct ones is most of the work of reading, and may save none."""
        array = texts.combine_chunks().cast(pa.large_string())
        codes, tidied = np.arange(len(array), dtype=np.int32), tidy(array)
        return cls(codes, array) if tidied.equals(array) else cls(codes, tidied, None, Cells(codes, array))

    def coded(self) -> Self:
        """With each text once."""
        merged = self.texts.dictionary_encode()
        return replace(self, codes=merged.indices.to_numpy()[self.codes], texts=merged.dictionary)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def cells(self) -> Self:
        """As `Numerals` have them."""
        return self

    @property
    def written(self) -> "Cells":
        return self if self.untidied is None else self.untidied

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def gaps(self) -> np.ndarray:
        """Which texts stand for a missing value."""
        return among(self.texts, *(("",) if self.stored == "text" else GAPS))

    def rows_with(self, text: str) -> np.ndarray:
        return self._rows_of(rows_holding(self.texts, text))

    def rows_matching(self, pattern: str) -> np.ndarray:
        return self._rows_of(matching(self.texts, pattern))

    def _rows_of(self, marked: np.ndarray) -> np.ndarray:
        places = np.flatnonzero(marked)
        if len(places) > 1:
            return marked[self.codes]
        return self.codes == int(places[0]) if len(places) else np.zeros(len(self), dtype=bool)

    def at(self, rows: np.ndarray) -> list[str]:
        return self.texts.take(self.codes[rows]).to_pylist()

    def take(self, rows: np.ndarray | slice) -> Self:
        codes = self.codes[rows]
        counts = np.bincount(codes, minlength=len(self.texts))
        occurs, narrow = counts > 0, np.min_scalar_type(len(self.texts))
        # As a rule only the header is gone, which was the first text.
        if occurs[(first := int(occurs.argmax()) if len(codes) else 0) :].all():
            codes, texts = codes.astype(narrow) - narrow.type(first), self.texts[first:]
        else:
            codes, texts = (np.cumsum(occurs) - 1).astype(narrow).take(codes), self.texts.filter(occurs)
        untidied = None if self.untidied is None else self.untidied.take(rows)
        taken = replace(self, codes=codes, texts=texts, untidied=untidied)
        # This fills the cached property, which saves counting again.
        vars(taken)["counts"] = counts[occurs]
        return taken


def matching(texts: pa.Array, pattern: str, candidates: np.ndarray | None = None) -> np.ndarray:
    """`candidates` marks the only texts that can match, which saves trying a million others."""
    if candidates is not None:
        found = candidates.copy()
        if candidates.any():
            found[candidates] = matching(texts.filter(candidates), pattern)
        return found
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def among(texts: pa.Array, *choices: str) -> np.ndarray:
    return pc.is_in(texts, pa.array(choices, texts.type)).to_numpy(zero_copy_only=False)


def tidy(texts: pa.Array) -> pa.Array:
    """Remove the differences that nobody can see."""
    # Only control characters, spaces, quotes and what is not ASCII can be amiss. As int8, the last is negative.
    suspects = texts_with(texts, lambda data: data.view(np.int8) <= ord('"'))
    if not suspects.any() or (tidied := _tidied(written := texts.filter(suspects))).equals(written):
        return texts
    return pc.replace_with_mask(texts, suspects, tidied)


def _tidied(texts: pa.Array) -> pa.Array:
    if not pc.all(pc.ascii_is_printable(texts), min_count=0).as_py():
        texts = pc.replace_substring(pc.replace_substring_regex(texts, _INVISIBLE, ""), "\r\n", "\n")
        texts = pa.array([normalize("NFC", text) for text in texts.to_pylist()], texts.type)
    texts = pc.utf8_trim_whitespace(texts)
    # Exports write ="007" to keep a spreadsheet from dropping the zeros.
    guarded = pc.any(pc.starts_with(texts, '="')).as_py()
    return pc.replace_substring_regex(texts, r'^="([^"]*)"$', r"\1") if guarded else texts
