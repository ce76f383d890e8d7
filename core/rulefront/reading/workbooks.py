"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from rulefront.data import limits
from rulefront.data.labels import as_text
from rulefront.data.spellings import find_name
from rulefront.errors import InputError, listing
from rulefront.reading.cells import Cells, Stored, matching
from rulefront.reading.grid import CellGrid, refusing
from rulefront.reading.numbers import evident_mark
from rulefront.reading.options import ReadOptions

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHARED_TEXTS = "xl/sharedstrings.xml"
_SHARED_CELL = re.compile(rb't="s"[^<]{1,200}<(?:\w+:)?v>(\d+)')
_STRAY_CELL = "If the table is smaller than that, delete the stray cells far below or beside it."


@dataclass(frozen=True)
class _Rows:
    """The rows of a sheet that hold anything, by their number from 0."""

    filled: dict[int, list]
    cells: int


def workbook_grid(content: bytes, wanted: str | None, decimal: str | None) -> CellGrid:
    with refusing("an Excel workbook"):
        book = _open(content)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [find_name(wanted, book.sheet_names, "sheet")] if wanted is not None else visible or book.sheet_names
        chosen, largest, spanned, used = "", _Rows({}, 0), 0, []
        for name in names:
            sheet = _sheet(book, name)
            spanned += sheet.height * sheet.width
            if spanned > limits.MAX_CELLS:
                raise InputError(
                    f"The sheets span {spanned:,} cells or more, and the limit is {limits.MAX_CELLS:,}. Choose one."
                )
            rows = _rows(sheet)
            used += [name] * bool(rows.cells)
            if rows.cells > largest.cells:
                chosen, largest = name, rows
            del sheet
    if not used:
        raise InputError("The workbook is empty." if wanted is None else f'The sheet "{names[0]}" is empty.')
    others = [name for name in used if name != chosen]
    notice = f'The sheet "{chosen}" was read, being the largest. The workbook also has {listing(others)}.'
    numbers = np.array(list(largest.filled))
    try:
        limits.check_shape(numbers[-1], len(largest.filled[numbers[-1]]), f'The sheet "{chosen}"')
    except InputError as error:
        raise InputError(f"{error} {_STRAY_CELL}") from None
    columns = [_column(values, numbers, decimal) for values in zip(*largest.filled.values(), strict=True)]
    return CellGrid(
        columns, ReadOptions(sheet=chosen), sheets=tuple(book.sheet_names), notices=(notice,) * bool(others)
    )


def sheet_names(content: bytes) -> tuple[str, ...]:
    with refusing("an Excel workbook"):
        return tuple(_open(content).sheet_names) if content.startswith(SIGNATURES) else ()


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(part.lower().startswith(("xl/", "xl\\", "content.xml")) for part in archive.namelist())


def _open(content: bytes) -> CalamineWorkbook:
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        if not is_workbook(archive):
            raise InputError("The file is an archive within an archive. Unpack it, and give the table that is inside.")
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()))
        _check_shared_texts(archive)
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None


def _check_shared_texts(archive: zipfile.ZipFile) -> None:
    """A workbook stores each text once, but reading copies it into every cell that shows it."""
    parts = {part.filename.lower(): part for part in archive.infolist()}
    if _SHARED_TEXTS not in parts:
        return
    ends = (found.end() for found in re.finditer(rb"</(?:\w+:)?si>", archive.read(parts[_SHARED_TEXTS])))
    sizes = np.diff(np.fromiter(ends, np.int64), prepend=0)
    sheets = [part for name, part in parts.items() if name.startswith("xl/worksheets/")]
    most_cells = sum(part.file_size for part in sheets) // len('<c t="s"><v>0</v></c>')
    if most_cells * int(sizes.max(initial=0)) > limits.MAX_UNPACKED_BYTES:
        cells = (found for part in sheets for found in _SHARED_CELL.finditer(archive.read(part)))
        shown = np.fromiter((int(found[1]) for found in cells), np.int64)
        # The markup around a text is not copied.
        limits.check_unpacked_size(int((sizes - len("<si><t></t></si>"))[shown].sum()))


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name)
    except CalamineError as error:
        # calamine has the same limit, and applies it before it allocates the cells.
        if "Cell limit exceeded" not in str(error):
            raise
        raise InputError(
            f'The sheet "{name}" spans over {limits.MAX_CELLS:,} cells, which is the limit. {_STRAY_CELL}'
        ) from None


def _rows(sheet: CalamineSheet) -> _Rows:
    if sheet.start is None:
        return _Rows({}, 0)
    filled = {number: row for number, row in enumerate(sheet.iter_rows()) if row.count("") < len(row)}
    cells = sum(len(row) - row.count("") for row in filled.values())
    # Cells that are merged down a column show one value for all their rows, and store it in the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        place = left - sheet.start[1]
        if left == right and top in filled and 0 <= place < sheet.width:
            number = top + 1
            while number <= bottom and number in filled and filled[number][place] == "":
                filled[number][place] = filled[top][place]
                number += 1
    return _Rows(filled, cells)


def _column(values: tuple, numbers: np.ndarray, decimal: str | None) -> Cells:
    """The values of the filled rows, with the empty rows put back so that rows keep their numbers."""
    stored: Stored | None = None
    if any(type(value) is float and not value.is_integer() for value in values):
        typed = pa.array(dict.fromkeys(value.strip() for value in values if type(value) is str), pa.large_string())
        commas = matching(typed, r"\d").any() and (decimal or evident_mark(typed)) == ","
        stored = "some with commas" if commas else "some with points"
    texts = [value if type(value) is str else _text(value, stored) for value in values]
    places = np.full(numbers[-1] + 1, len(texts))
    places[numbers] = np.arange(len(texts))
    return Cells.of(pa.array([*texts, ""], pa.large_string()).take(places), stored)


def _text(value: object, stored: Stored | None) -> str:
    if type(value) is float and stored == "some with commas":
        return as_text(value).replace(".", ",")
    return f"{value} 00:00:00" if type(value) is datetime.date else as_text(value)
