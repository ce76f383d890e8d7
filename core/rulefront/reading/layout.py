"""Where the table lies in a grid: its header, its rows, and the titles and totals around it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.data.spellings import fold
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing
from rulefront.reading.cells import GAPS, GAPS_AMONG_NUMBERS
from rulefront.reading.grid import EARLY_ROWS, CellGrid
from rulefront.reading.numbers import parse_numbers
from rulefront.reading.numerals import GridColumn
from rulefront.reading.orange import as_orange

# A number or a date, loosely.
_FIGURE = re.compile(
    r"(?:\W*(?:EUR|USD|GBP|CHF))?\W*\d[\d\W]*(?:[eT][\d\W]+)?(?: ?[^\W\d]{1,3})?"
    r"|(?:\w+, )?(?:\d\d?\W*[^\W\d]{3,9}|[^\W\d]{3,9} \d\d?,)\W*\d{2,4}"
)
# Longer cells are prose, and would make the pattern slow.
_LONGEST_FIGURE = 60
_NO_FIGURE = re.compile(GAPS_AMONG_NUMBERS + r"|^([-+]?inf|none|unknown|missing)$")
_TOTAL_WORDS = r"((grand |sub-?)?total[es]?|totaal|(zwischen|gesamt)?sum(me|a)?|gesamt|average|mean)\b"
_TOTAL = re.compile(_TOTAL_WORDS, re.IGNORECASE)
_TOTAL_ALONE = r"(?i)^(grand |sub-?)?totals?:?$"
_RULED_LINE = re.compile(r"[-=:+_ ]{3,}")
_CODE_NAME = re.compile(r"[A-Z]|(?i:(var|col|column|field|attr|[a-z]{0,2})[ _.]?\d+[a-z]?([_.]\d+)*)")
_OTHER_SEPARATOR = "Check that the header has the same separator as the rows, and name it."
_MOST_ROWS_ABOVE, _MOST_SUBHEADERS, _MOST_ROWS_BELOW = 100, 3, 30
_FEWEST_SUMMED = 5
_MOST_GAPS_IF_REQUIRED = 0.2


@dataclass(frozen=True)
class Layout:
    """The data rows under unique names. `unnamed` holds those that the header left blank."""

    columns: dict[str, GridColumn]
    unnamed: frozenset[str]
    header_row: int | None
    notices: tuple[str, ...]


class _Pattern:
    """What the early rows of each column look like, against which one row can be judged."""

    def __init__(self, rows: list[list[str]]) -> None:
        # A rare row counts once, or a header that is repeated would vouch for itself.
        copies = Counter(map(tuple, rows))
        voices = [row for row, count in copies.items() for _ in range(count if count > len(rows) / 10 else 1)]
        self.seen = [Counter(column) for column in zip(*voices, strict=True)]
        self.figures, self.repeating, self.used = [], [], []
        # Titles and headers are in the upper half.
        for seen, column in zip(self.seen, zip(*rows[len(rows) // 2 :][-40:], strict=True), strict=True):
            values = [text for text in column if text not in GAPS and not _NO_FIGURE.match(text)]
            self.used.append(any(column))
            self.figures.append(sum(map(_is_figure, values)) > len(values) / 2)
            self.repeating.append(sum(seen[text] > 1 for text in values) > 0.8 * len(values))

    def judge(self, row: list[str]) -> Counter[str]:
        """Count the cells that are like their column (figure, repeat) and unlike it (word, novelty)."""
        verdicts: Counter[str] = Counter()
        for text, seen, figures, repeating in zip(row, self.seen, self.figures, self.repeating, strict=True):
            if text in GAPS or (figures and _NO_FIGURE.match(text)):
                continue
            if figures:
                verdicts["figure" if _is_figure(text) else "word"] += 1
            elif seen[text] > 1:
                verdicts["repeat"] += 1
            elif repeating:
                verdicts["novelty"] += 1
        return verdicts

    def is_data(self, row: list[str]) -> bool:
        verdicts = self.judge(row)
        like, unlike = verdicts["figure"] + verdicts["repeat"], verdicts["word"] + verdicts["novelty"]
        names = [text for text in row if text]
        # pandas names columns 0, 1, 2, and years make column names too: figures alone do not outweigh a doubt.
        numbered = any(len(names) > 2 + n and names == [str(n + at) for at in range(len(names))] for n in (0, 1))
        if numbered or verdicts["word"] > verdicts["figure"] or len(names) == 1 < len(row):
            return False
        return like > unlike and (unlike == 0 or verdicts["repeat"] > 0)

    def is_heading(self, row: list[str]) -> bool:
        """Words stand where figures belong, and nothing is like its column."""
        verdicts = self.judge(row)
        return verdicts["word"] > 0 and verdicts["figure"] + verdicts["repeat"] == 0

    def could_be_names(self, row: list[str]) -> bool:
        verdicts = self.judge(row)
        return verdicts["figure"] == 0 < verdicts["novelty"]

    def merit_as_header(self, row: list[str]) -> tuple[float, int, bool]:
        """A title with commas in it may be wider than the header, so only cells above data count."""
        verdicts = self.judge(row)
        names = [text for text, used in zip(row, self.used, strict=True) if text and used]
        # A column of row numbers often has no name, so a blank first cell counts as one.
        distinct = len({row[0], *names}) - (verdicts["figure"] + verdicts["repeat"]) / 2
        # Of two rows that are as full, codes such as X1 and X2 give way to words.
        worded = 2 * sum(map(bool, map(_CODE_NAME.fullmatch, names))) <= len(names)
        return distinct, len(names) - sum(map(bool, row)), worded


def find_layout(grid: CellGrid, header_row: int | None, expected: Collection[str] = (), cases: bool = False) -> Layout:
    """`expected` holds names that the header may have. In a file of `cases`, every row below the header is one."""
    grid = as_orange(grid) if grid.names is None and header_row is None else grid
    if grid.names is not None:
        if not grid.columns or len(grid.columns[0]) == 0:
            raise InputError("The file has no data rows.")
        return _named(grid.names, grid.columns, None, [])
    places, empty = [], np.ones(len(grid.columns[0]) if grid.columns else 0, dtype=bool)
    for place, cells in enumerate(grid.columns):
        if not (blank := cells.rows_with("")).all():
            places.append(place)
            empty &= blank
    if not places:
        raise InputError("The sheet is empty." if grid.sheets else "The file is empty.")
    columns = [grid.columns[place] for place in places]
    rows = np.flatnonzero(~empty)
    early = _texts(columns, rows[:EARLY_ROWS])
    pattern = _Pattern(early)
    if header_row is None:
        found = _find_header(early, np.diff(rows[:EARLY_ROWS], append=0) > 1, pattern, expected)
        header_row = 0 if found is None else int(rows[found]) + 1
    elif header_row and header_row - 1 not in rows:
        fault = "is empty" if header_row <= len(empty) else "lies past the end of the file"
        raise InputError(f"Row {header_row} {fault}, so it cannot be the header.")

    notices = []
    if header_row:
        names = _texts(columns, np.array([header_row - 1]))[0]
        if above := int((rows < header_row - 1).sum()):
            notices.append(f"Skipped {counted(above, 'row')} above the header, which is row {header_row}.")
        if 2 * pattern.judge(names)["figure"] > len(names):
            notices.append(f"Row {header_row} was taken as the header, though most of its cells are numbers.")
        elif pattern.is_data(names) and pattern.could_be_names(names):
            notices.append(f"Row {header_row} was taken as the header, though some of its cells are values below.")
    else:
        names = [""] * len(columns)
        notices.append("The file has no header row, so the column names are made up.")
    rows = rows[rows >= header_row]
    likely = _likely_data(rows, columns, names, pattern, [] if cases else notices)
    if cases:
        notices += _on_odd_cases(np.setdiff1d(rows, likely, assume_unique=True) - header_row, empty[header_row:])
    rows = np.arange(header_row, len(empty)) if cases else likely
    if len(rows) == 0:
        raise InputError("The file has a header but no data rows.")
    span = slice(int(rows[0]), int(rows[-1]) + 1)
    columns = [cells.take(span if span.stop - span.start == len(rows) else rows) for cells in columns]
    if 0 < header_row <= len(grid.fields) and places[-1] >= grid.fields[header_row - 1]:
        names = _names_for_longer_rows(names, columns, rows, places, grid.fields[header_row - 1 :])
    kept = [index for index, cells in enumerate(columns) if names[index] or not cells.rows_with("").all()]
    if kept:
        notices += _on_shorter_rows(rows, np.array(grid.fields), places[kept[-1]] + 1)
    return _named([names[index] for index in kept], [columns[index] for index in kept], header_row, notices)


def _likely_data(
    rows: np.ndarray, columns: Sequence[GridColumn], names: list[str], pattern: _Pattern, notices: list[str]
) -> np.ndarray:
    if any(names):
        rows = _without_subheaders(rows, columns, names, pattern, notices)
    for without in (_without_second_table, _without_footer, _without_subtotals):
        rows = without(rows, columns, pattern, notices)
    return rows


def _on_odd_cases(odd: np.ndarray, empty: np.ndarray) -> list[str]:
    kinds = {"may hold totals, notes or headings": odd, "are empty": np.flatnonzero(empty)}
    return [
        f"Rows that {kind} were kept as cases: {counted(len(rows), 'row')}, first row {rows[0] + 1} of the data."
        for kind, rows in kinds.items()
        if len(rows)
    ]


def _is_figure(text: str) -> bool:
    return len(text) <= _LONGEST_FIGURE and _FIGURE.fullmatch(text) is not None


def _texts(columns: Sequence[GridColumn], rows: np.ndarray) -> list[list[str]]:
    return [list(row) for row in zip(*(cells.at(rows) for cells in columns), strict=True)]


def _find_header(early: list[list[str]], apart: np.ndarray, pattern: _Pattern, expected: Collection[str]) -> int | None:
    """The row with the most expected names, or else the fullest above the data. Titles stand `apart` from the next."""
    top = early[:_MOST_ROWS_ABOVE]
    if wanted := {fold(name) for name in expected}:
        hits = [len(wanted.intersection(map(fold, row))) for row in top]
        if max(hits):
            return hits.index(max(hits))
    start = next((index for index, row in enumerate(top) if pattern.is_data(row)), len(top))
    # Some names may be values too, as "smoker" is in a column of smokers and non-smokers.
    if start == 0 and len({*top[0], ""}) > len(top[0]) and pattern.could_be_names(top[0]):
        return 0
    # A line such as "Exported, 2024-03-01", or one of column numbers, passes for data until a heading follows it.
    filled = [sum(map(bool, row)) for row in top]
    for index in range(start + 1, len(top)):
        under_codes = index == start + 1 and 2 * pattern.judge(top[index])["word"] > filled[start]
        if filled[index] > max(filled[: index - under_codes], default=0) and pattern.is_heading(top[index]):
            start = index + 1
    merits = [(pattern.merit_as_header(row), not apart[index]) for index, row in enumerate(top[:start])]
    return merits.index(max(merits)) if merits else None


def _without_subheaders(
    rows: np.ndarray, columns: Sequence[GridColumn], names: list[str], pattern: _Pattern, notices: list[str]
) -> np.ndarray:
    """Drop copies of the header, which joining files leaves, and rows of units or dashes below it."""
    copies = np.ones(len(columns[0]), dtype=bool)
    for cells, name in zip(columns, names, strict=True):
        # As a rule the first column shows that there are none.
        if len(rows) and copies[rows[0] :].any():
            copies &= cells.rows_with(name)
    if (copies := copies[rows]).any():
        notices.append(f"Skipped {counted(int(copies.sum()), 'row')} in which the header is repeated.")
        rows = rows[~copies]
    for first in _texts(columns, rows[:-1][:_MOST_SUBHEADERS]):
        if not all(_RULED_LINE.fullmatch(text) for text in first if text):
            over_text = any(text and not figures for text, figures in zip(first, pattern.figures, strict=True))
            if not pattern.is_heading(first) or (over_text and pattern.judge(first)["word"] == 1):
                break
            notices.append(f"Skipped row {rows[0] + 1}, which holds units or notes: {listing(filter(None, first))}.")
        rows = rows[1:]
    return rows


def _without_second_table(
    rows: np.ndarray, columns: Sequence[GridColumn], pattern: _Pattern, notices: list[str]
) -> np.ndarray:
    """Drop a summary that stands below an empty row, under a heading of its own."""
    start = max(len(rows) - _MOST_ROWS_BELOW, len(rows) // 2, 1)
    last, end = _texts(columns, rows[start:]), len(rows)
    for index, texts in reversed(list(enumerate(last, start))):
        if pattern.is_data(texts):
            break
        if rows[index] - rows[index - 1] > 1 and index + 1 < len(rows) and pattern.is_heading(texts):
            end = index if max(sum(map(bool, row)) for row in last[index - start :]) > 1 else end
    if end < len(rows):
        skipped = counted(len(rows) - end, "row")
        notices.append(f"Skipped {skipped} from row {rows[end] + 1} on, which are set apart and unlike the data.")
    return rows[:end]


def _without_footer(
    rows: np.ndarray, columns: Sequence[GridColumn], pattern: _Pattern, notices: list[str]
) -> np.ndarray:
    """Drop totals and notes from the end."""
    last = rows[1:][-_MOST_ROWS_BELOW:]
    end = len(rows)
    for row, texts in zip(last[::-1], _texts(columns, last)[::-1], strict=True):
        filled = [index for index, text in enumerate(texts) if text]
        text, cells = texts[filled[0]], columns[filled[0]]
        if _sums_up(rows[:end], texts, columns, pattern):
            notices.append(f"Skipped row {row + 1} below the data, which holds the totals of the rows above it.")
            end -= 1
            continue
        if text in GAPS or _NO_FIGURE.match(text) or _is_figure(text) or cells.rows_with(text).sum() > 1:
            break
        among_figures = pattern.figures[filled[0]]
        partial = len(filled) < len(texts) and any(map(str.isdigit, "".join(texts)))
        total = _TOTAL.match(text) and (among_figures or partial or re.match(_TOTAL_ALONE, text))
        set_apart = np.any(np.diff(rows[max(end - 4, 0) : end]) > 1) or not any(map(str.isalnum, text))
        if not (total or (len(filled) == 1 < len(texts) and (among_figures or set_apart))):
            break
        notices.append(
            f'Skipped row {row + 1} below the data, which holds {"totals" if total else "a note"}: "{text}".'
        )
        end -= 1
    return rows[:end]


def _sums_up(rows: np.ndarray, texts: list[str], columns: Sequence[GridColumn], pattern: _Pattern) -> bool:
    """Whether the last row is a total, whatever it is called: it is unlike a case, and its figures are sums."""
    cells = list(zip(texts, columns, pattern.figures, strict=True))
    if any(text and not _is_figure(text) and column.rows_with(text).sum() > 1 for text, column, _ in cells):
        return False
    # A case may equal the sum of the others by chance, so a word must stand among figures, or a class be lacking.
    worded = any(figures and text not in GAPS and not _is_figure(text) for text, _, figures in cells)
    classes = [column for column, repeating in zip(columns, pattern.repeating, strict=True) if repeating]
    if not worded and classes and texts[columns.index(classes[-1])] in classes[-1].at(rows[:-1][-EARLY_ROWS:]):
        return False
    if not worded and "" not in texts and not any(re.search(_TOTAL_WORDS, text.lower()) for text in texts):
        return False
    figures = [(text, column) for text, column, among_figures in cells if among_figures and _is_figure(text)]
    # A sum is larger than its parts, so a figure that occurs above need not be added up.
    unique = [column for text, column in figures if np.count_nonzero(column.rows_with(text)) == 1]
    if 2 * len(unique) < len(figures):
        return False
    sums = 0
    for column in (column.cells for column in unique):
        values = np.nan_to_num(parse_numbers(column, ".").values, posinf=0, neginf=0)[column.codes[rows]]
        parts, total = values[:-1], values[-1]
        if np.count_nonzero(parts) >= _FEWEST_SUMMED and abs(total) > np.abs(parts).max():
            sums += bool(np.isclose((parts / total).sum(), 1, rtol=1e-3))
    return sums > 0 and 2 * sums >= len(figures)


def _without_subtotals(
    rows: np.ndarray, columns: Sequence[GridColumn], pattern: _Pattern, notices: list[str]
) -> np.ndarray:
    """Drop rows that start with a word like "Total" where a figure belongs, or lack what other rows have."""
    first = columns[0]
    totals = first.rows_matching(f"(?i)^{_TOTAL_WORDS}")[rows]
    if not pattern.figures[0]:
        # Among text, "average" and "total loss" are values.
        totals &= first.rows_matching(_TOTAL_ALONE)[rows]
        blank = (cells.rows_with("")[rows] for cells in (columns[1:] if 0 < totals.sum() < len(rows) else ()))
        required = [gaps[totals] for gaps in blank if gaps[~totals].mean() < _MOST_GAPS_IF_REQUIRED]
        totals &= bool(required) and np.logical_or.reduce(required).all()
    if not 0 < 2 * totals.sum() < len(rows):
        return rows
    notices.append(f"Skipped {counted(int(totals.sum()), 'row')} of totals, the first being row {rows[totals][0] + 1}.")
    return rows[~totals]


def _names_for_longer_rows(
    names: list[str], columns: Sequence[GridColumn], rows: np.ndarray, places: list[int], fields: Sequence[int]
) -> list[str]:
    """R leaves row names out of the header. Any other extra field means that a row's values have shifted."""
    header_fields, even = fields[0], len({*fields[1:]} - {0, 1}) <= 1
    extra = [~cells.rows_with("") for cells, place in zip(columns, places, strict=True) if place >= header_fields]
    longer = np.logical_or.reduce(extra)
    if not longer.any():
        return names
    if even and len(extra) == 1 and longer.mean() > 0.5 and len(columns[0].cells.texts.unique()) == len(rows):
        return ["", *names[:-1]]
    raise InputError(
        f"Row {rows[longer][0] + 1} has more fields than the header's {header_fields}. "
        + ("A value that holds the separator needs quotes around it." if header_fields > 1 else _OTHER_SEPARATOR)
    )


def _on_shorter_rows(rows: np.ndarray, fields: np.ndarray, width: int) -> list[str]:
    """Nothing shows which of a row's values was left out."""
    counted_rows = rows[: rows.searchsorted(len(fields))]
    shorter = counted_rows[(fields[counted_rows] > 0) & (fields[counted_rows] < width)]
    if len(shorter) == 0:
        return []
    where = f"{counted(len(shorter), 'row')}, first in row {shorter[0] + 1}"
    return [f"Fields are lacking in {where}. The last ones count as missing."]


def _named(written: list[str], columns: Sequence[GridColumn], header_row: int | None, notices: list[str]) -> Layout:
    written = [re.sub(r"\s*[\r\n\t]\s*", " ", name.strip()) for name in written]
    taken = set(written)
    named: dict[str, GridColumn] = {}
    unnamed = set()
    for position, (given, cells) in enumerate(zip(written, columns, strict=True), start=1):
        name = stem = given or f"column {position}"
        copy = 1
        while name in named or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        named[name] = cells
        if not given and header_row != 0:
            unnamed.add(name)
        if name != given and header_row != 0:
            fault = f'repeats the name "{given}"' if given else "has no name"
            notices.append(f'Column {position} {fault}, so it is called "{name}".')
    return Layout(named, frozenset(unnamed), header_row, tuple(notices))
