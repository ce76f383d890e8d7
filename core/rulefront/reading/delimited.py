"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, zip_longest

import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rulefront.data import limits
from rulefront.data.spellings import known_spellings
from rulefront.errors import InputError
from rulefront.reading.cells import Cells, among, matching
from rulefront.reading.grid import EARLY_ROWS, CellGrid, refusing
from rulefront.reading.numerals import GridColumn, Numerals
from rulefront.reading.options import ReadOptions
from rulefront.reading.text_bytes import bytes_of, texts_with

_SAMPLE_BYTES = 20_000
_MOST_THREADS = 4
_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN = 2**20, 2**13
# With this many different texts in its early rows, a column is varied.
_VARIED = 50
# Texts that often repeat are coded as they are parsed, so that they never take their full room.
_CODED = pa.dictionary(pa.int32(), pa.large_string())
_NUMERAL = re.compile(r" *[-+]?\d+([.,]\d+)?([eE][-+]?\d+)? *")


def delimited_grid(content: bytes, encoding: str, separator: str | None, needed: Collection[str] = ()) -> CellGrid:
    """`content` is in UTF-8; `encoding` is the file's own. If some columns are `needed`, no others are read."""
    # Blank lines at the end are no rows, unlike a line of nothing but separators.
    if blank := re.search(rb"(?<=\n)( *\r?\n)* *\Z", content[-_SAMPLE_BYTES // 10 :]):
        content = content[: len(content) - len(blank[0])]
    with refusing("a table"):
        found = separator = separator or _separator(content[:_SAMPLE_BYTES].decode(errors="ignore"))
        content = _with_double_quotes(content, separator)
        if separator == " ":
            content, separator = _from_spaces(content)
        lines, pads = limits.lines_in(content), _pads(content, separator)
        early = list(_rows(content, separator, pads, EARLY_ROWS))
        fields = [len(row) for row in early]
        limits.check_shape(lines - 1, width := max(1, *fields))
        types = [_CODED if len(found) < _VARIED and not needed else pa.string() for found in _columns(early, width)]
        if pads or (texts := _even_rows(content, separator, types)) is None:
            fields = [len(row) for row in _rows(content, separator, pads, None)]
            limits.check_shape(lines - 1, width := max(1, *fields))
            texts = _any_rows(content, separator, pads, width)
    varied = [_are_varied_numbers(column) for column in _columns(early, width)]
    # Each column's text is freed as soon as it is coded. Arrow works outside the interpreter's lock.
    with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
        columns = list(pool.map(partial(_column, needed), (texts.pop(0) for _ in range(width)), varied))
    notices = _on_swallowed_rows(columns, separator) if b'"' in content else []
    return CellGrid(columns, ReadOptions(encoding=encoding, separator=found), fields=fields, notices=tuple(notices))


def _separator(sample: str) -> str:
    """The sniffer is not offered the space, which it would find in any text."""
    # The sniffer is slow, and has no choice to make unless another separator than the comma occurs.
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(",;\t|")) if re.search(r"[;\t|]", sample) else None
    mark = (dialect and dialect.delimiter) or ","
    lines = [re.sub(r"""(?<!\S)("[^"]*"|'[^']*')(?!\S)""", "x", line) for line in sample.splitlines() if line.strip()]
    widths, body = [len(line.split()) for line in lines], lines[len(lines) // 2 : -1] or lines[-1:]
    # One column of text has spaces too, but seldom as many in its name as in every row.
    width = min((len(line.split()) for line in body), default=0)
    figures = all(re.search(r"\d", line) for line in body)
    names = lines[:1] + [line for line in lines[1:5] if width > 3 or (figures and not re.search(r"\d", line))]
    spaced = width > 1 and any(width - 1 <= len(line.split()) > 1 for line in names)
    # Somebody has pressed Tab twice to line up a short value.
    if " " not in sample and len({*widths[:-1]}) == 1 < len({line.strip().count("\t") for line in lines[:-1]}):
        return " " if mark == "\t" else mark
    # A comma between digits may be a number's own, and a tab may follow columns that are lined up.
    signs = {",": r"\D,|,\D", "\t": r"^(?!.*\d {2,}[-\d])"}.get(mark, "")
    marked = 2 * sum(bool(re.search(signs, line)) for line in body) > len(body)
    return " " if spaced and not marked and not (mark == "," and re.search(r",\S", lines[0])) else mark


def _with_double_quotes(content: bytes, separator: str) -> bytes:
    """Weka puts single quotes around a cell. An apostrophe that does not enclose a whole cell is text."""
    ends = rb"\r\n" + re.escape(separator.encode())
    if b"'" not in content or not re.search(rb"'(?<![^%s ]')" % ends, content):
        return content
    cell = rb"""(?<![^%s])( *+)(?:"(?:[^"]|"")*+"|'((?:[^'\\\r\n]|\\.|'')*+)'(?= *+(?![^%s])| ))""" % (ends, ends)

    def requoted(found: re.Match[bytes]) -> bytes:
        text = re.sub(rb"""\\(['"%\\])|'(')""", rb"\1\2", found[2] or b"").replace(b'"', b'""')
        return found[0] if found[2] is None else b'%s"%s"' % (found[1], text)

    def widths(text: bytes) -> int:
        return len({line.count(separator.encode()) for line in re.sub(rb'"[^"]*"', b"", text).splitlines()})

    if separator == " ":
        return re.sub(cell, requoted, content)
    # The apostrophes of '80s and 5' are no pair if joining those cells makes the rows uneven.
    return min(re.sub(cell.replace(b"| ))", b"))"), requoted, content), content, key=widths)


def _from_spaces(content: bytes) -> tuple[bytes, str]:
    """The content and its separator. Where columns are lined up, a cell may be blank or hold spaces."""
    lines = content.decode().expandtabs().splitlines() or [""]
    if b"\t" not in content and "  " not in lines[0] and len({*map(len, csv.reader(lines, delimiter=" "))}) == 1:
        # Each space ends a cell, so two in a row stand around a blank one.
        parts = content.split(b'"')
        return b'"'.join(part if at % 2 else part.replace(b" ", b"\t") for at, part in enumerate(parts)), "\t"
    widths = np.array([len(line.split()) for line in lines])
    sentences = np.array(["  " not in line.strip() for line in lines]) & (np.append(widths[1:], 1) == 0)
    titles = np.array([line.startswith("#") for line in lines]) | (widths <= np.median(widths) / 2)
    top = int((titles | (sentences & (widths > np.median(widths)))).argmin())
    if b'"' not in content and b"  " in content and len(set(widths[top:]) - {0}) > 1:
        spans = _lined_up(lines[top:])
        if len(spans) >= max(np.median(widths) / 2, 2):
            rows = ("\t".join(line[start:end].strip() for start, end in spans) for line in lines[top:])
            return "\n".join([*lines[:top], *rows]).encode(), "\t"
    return "\n".join(line.strip() for line in lines).encode(), " "


def _lined_up(lines: list[str]) -> list[tuple[int, int]]:
    """Where each column starts and ends. A word with no name above it, or no values below, joins the next one."""
    limits.check_unpacked_size(4 * len(lines) * max(map(len, lines)))
    ink = np.array(lines).view(np.uint32).reshape(len(lines), -1) > ord(" ")
    used = np.logical_or.reduce(ink)
    for start, end in [found.span() for found in re.finditer(b"\x01+", used.tobytes())]:
        if not (ink[0, start:end].any() and ink[1:, start:end].any()):
            gaps = [gap for gap, beyond in ((end, end + 1), (start - 1, start - 2)) if 0 <= beyond < len(used)]
            used[[gap for gap in gaps if used[gap - 1] and used[gap + 1]][:1]] = True
    return [found.span() for found in re.finditer(b"\x01+", used.tobytes())]


def _columns(rows: list[list[str]], width: int) -> list[set[str]]:
    """The different texts in each column of these rows."""
    columns = [set(column) for column in zip_longest(*rows, fillvalue="")]
    return columns + [set()] * (width - len(columns))


def _are_varied_numbers(early: set[str]) -> bool:
    """Only the speed of reading depends on this guess."""
    return len(early) >= _VARIED and sum(map(bool, map(_NUMERAL.fullmatch, early))) > 0.9 * len(early)


def _column(needed: Collection[str], texts: pa.ChunkedArray, varied: bool) -> GridColumn:
    if not needed or len(texts) <= EARLY_ROWS:
        return Numerals.of(texts.combine_chunks()) if varied else Cells.of(texts)
    early = Cells.of(texts[:EARLY_ROWS]).texts
    is_read = known_spellings(early.to_pylist(), needed) or among(early, *needed).any()
    # Plain numbers that seldom repeat are read sooner than their repeats are found.
    varied = matching(early, r"^-?\d+(\.\d+)?$").sum() > 0.9 * EARLY_ROWS
    return Cells.of(texts) if is_read and not varied else Cells.uncoded(texts)


def _pads(content: bytes, separator: str) -> bool:
    """Whether spaces stand before a cell's opening quote. Other spaces belong to their cell."""
    if separator == " ":
        return True
    if b'"' not in content or not limits.occurrences(content, ' "'):
        return False
    ends = rb"\r\n" + re.escape(separator.encode())
    # Inside quotes, as in "Smith, ""Bo""", a space before a quote is text.
    unpadded = re.match(rb'(?:[^"]*+(?<![^"%s])"[^"]*+")*+' % ends, content)
    return bool(re.compile(rb'(?:^|[%s]) +"' % ends).search(content, unpadded.end() if unpadded else 0))


def _rows(content: bytes, separator: str, pads: bool, most: int | None) -> Iterator[list[str]]:
    lines, number = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline=""), 1
    try:
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=pads), most):
            yield row
            number += 1
    except csv.Error:
        raise InputError(
            f"Row {number} has a quote that is not closed, or a cell of over {csv.field_size_limit():,} characters."
        ) from None


def _even_rows(content: bytes, separator: str, types: list[pa.DataType]) -> list[pa.ChunkedArray] | None:
    """Arrow is five times as fast as pandas, but cannot pad a row, skip spaces or see that a quote is left open."""
    if (quotes := limits.occurrences(content, '"')) % 2:
        return None
    named = {str(index): kind for index, kind in enumerate(types)}
    # A small block stays in the processor's cache, but must hold whole rows.
    for block in (max(_BLOCK_BYTES, len(types) * _BLOCK_BYTES_PER_COLUMN), limits.MAX_LINE_BYTES):
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=list(named), use_threads=False, block_size=block),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quotes > 0, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=named, check_utf8=False),
            ).columns
        except pa.ArrowInvalid as error:
            # A row has another number of fields, which a larger block would not mend.
            if "Expected" in str(error):
                break
    return None


def _any_rows(content: bytes, separator: str, pads: bool, width: int) -> list[pa.ChunkedArray]:
    try:
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            header=None,
            names=range(width),
            dtype=str,
            na_filter=False,
            skipinitialspace=pads,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(f"Row {int(found[1]) + 1} has a quote that is not closed.") from None
        raise
    return [column.fill_null("") for column in pa.Table.from_pandas(frame, preserve_index=False).columns]


def _on_swallowed_rows(columns: list[GridColumn], separator: str) -> list[str]:
    """Two stray quotes make one cell of all the rows between them."""
    for column in columns if len(columns) > 1 else ():
        if isinstance(column, Numerals) and ord("\n") not in bytes_of(column.entries)[1]:
            continue
        cells = column.cells
        broken = np.flatnonzero(texts_with(cells.texts, lambda data: data == ord("\n")))
        separators = pc.count_substring(cells.texts.take(broken), separator).to_numpy()
        if len(suspects := broken[separators >= max(len(columns) - 1, 2)]):
            row = np.argmax(cells.codes == suspects[0]) + 1
            return [f"A cell in row {row} runs over several lines that look like rows. Check it for a stray quote."]
    return []
