"""Special codes: numbers such as -9 or 99999999 that stand for a circumstance, in a column of quantities."""

import math
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rulefront.data.labels import as_text
from rulefront.data.notation import Notation
from rulefront.data.spellings import find_name
from rulefront.data.table import Table
from rulefront.data.task import REGRESSION
from rulefront.data.wording import counted
from rulefront.errors import InputError

MOST_CODES = 50
# Such as 99, 9998, 888, 999.9 and 99999.99: what is typed to fill a field.
_FILLER = re.compile(r"9+[5-9](\.9+)?|88+|77+|1111+|9999+\d")
_FEWEST_QUANTITIES, _FEWEST_ROWS, _MOST_SUSPECTS = 5, 3, 9
# A code is this many times further from the quantities than they are from each other, or as many times commoner.
_TIMES_FURTHER, _TIMES_COMMONER = 5, 4
_NEIGHBOURS = 5


def with_codes(table: Table, codes: Mapping[str, Any] | None) -> Table:
    """The table with these numbers, by column, as categories beside the quantity. No threshold is true of them."""
    if not isinstance(codes, Mapping | None):
        raise InputError('Codes are given by column, as in codes={"months": [-7, -8, -9]}.')
    notations = dict(table.notations)
    for given, values in (codes or {}).items():
        name = find_name(str(given), table.kinds)
        if name == table.target and table.task == REGRESSION:
            raise InputError(
                f'The target "{name}" cannot have special codes. Empty those cells to leave their rows out.'
            )
        if table.kinds[name] not in ("numeric", "ignored"):
            what = "is the target" if name == table.target else f"is read as {table.kinds[name]}"
            raise InputError(f'Only a column of numbers can have special codes, and "{name}" {what}.')
        notations[name] = replace(notations.get(name, Notation()), codes=checked_codes(name, values))
    return replace(table, notations=notations) if codes else table


def checked_codes(column: str, values: Any) -> tuple[float, ...]:
    """In rising order. Text may list several, with commas, semicolons or spaces between them.

    >>> checked_codes("months", "-7, -9"), checked_codes("months", 99)
    ((-9.0, -7.0), (99.0,))
    """
    if isinstance(values, str):
        values = re.findall(r"[^\s,;]+", values.replace("\u2212", "-"))
    numbers = {_number(column, value) for value in (values if isinstance(values, Iterable) else [values])}
    if len(numbers) > MOST_CODES:
        raise InputError(f'A column can have {MOST_CODES} special codes at most. Read "{column}" as categories.')
    return tuple(sorted(numbers))


def _number(column: str, value: Any) -> float:
    try:
        number = float(value) + 0.0
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f'The special codes of "{column}" must be numbers, and "{value}" is not one.')
    return number


def codes_from_flags(flags: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """From texts such as "months:-7,-8,-9". A column's name may hold a colon too."""
    found: dict[str, tuple[float, ...]] = {}
    for flag in flags:
        column, _, values = (part.strip() for part in flag.rpartition(":"))
        if not column or not values:
            raise InputError(f'--codes needs a column and its codes, as in months:-7,-8,-9, not "{flag}".')
        found[column] = checked_codes(column, [*found.get(column, ()), *checked_codes(column, values)])
    return found


def codes_flag(column: str, codes: Iterable[float]) -> str:
    return f"{column}:{','.join(map(as_text, sorted(codes)))}"


def declared_codes(table: Table) -> dict[str, tuple[float, ...]]:
    return {name: notation.codes for name, notation in table.notations.items() if notation.codes}


def suspected_codes(table: Table, columns: Iterable[str] | None = None) -> dict[str, dict[float, int]]:
    """By column, the undeclared values that look like codes, and how many rows hold each. By default, of features."""
    declared, found = declared_codes(table), {}
    for name in table.schema.named("feature") if columns is None else columns:
        if table.kinds[name] in ("numeric", "ignored") and table.frame[name].dtype.kind in "iuf":
            cells = table.frame[name].to_numpy(dtype=float, na_value=np.nan)
            undeclared = ~np.isnan(cells) & ~np.isin(cells, declared.get(name, ()))
            values, counts = np.unique(cells[undeclared], return_counts=True)
            if places := _suspects(values, counts):
                found[name] = {float(values[place]): int(counts[place]) for place in places}
    return found


def code_notices(table: Table) -> list[str]:
    """For the command line: what looks like a code, and the flag that declares it."""
    notices = []
    for name, rows in suspected_codes(table).items():
        flag = codes_flag(name, [*declared_codes(table).get(name, ()), *rows])
        notices.append(
            f'"{name}" may hold special codes, which rules would take for quantities: {codes_with_rows(rows)}. '
            f"If so, add --codes {shlex.quote(flag)}"
        )
    return notices


def target_code_warnings(amounts: np.ndarray, target: str) -> list[str]:
    """Codes are often too many to count as extremes, and would be averaged into the rules' amounts."""
    values, counts = np.unique(amounts, return_counts=True)
    rows = {float(values[place]): int(counts[place]) for place in _suspects(values, counts)}
    if sum(rows.values()) < _FEWEST_ROWS:
        return []
    return [
        f'The target "{target}" may hold special codes, which rules would take for amounts: {codes_with_rows(rows)}. '
        "If so, empty those cells to leave their rows out."
    ]


def codes_with_rows(rows: Mapping[float, int]) -> str:
    return ", ".join(f"{as_text(code)} ({counted(count, 'row')})" for code, count in rows.items())


def _suspects(values: np.ndarray, counts: np.ndarray) -> list[int]:
    """Places among the rising `values`. Codes lie at the ends."""
    high = _fillers_at_top(values, counts)
    rest = len(values) - high
    low = _fillers_at_top(-values[:rest][::-1], counts[:rest][::-1])
    low += _negative_marks(values[low:rest], counts[low:rest])
    return [*range(low), *range(rest, len(values))]


def _is_filler(value: float) -> bool:
    return value > 0 and bool(_FILLER.fullmatch(as_text(value)))


def _fillers_at_top(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the greatest values are fillers that stand well clear of all the others."""
    run = 0
    while run < min(_MOST_SUSPECTS, len(values) - _FEWEST_QUANTITIES) and _is_filler(float(values[-1 - run])):
        run += 1
    for taken in range(run, 0, -1):
        first, below, rows = values[-taken], values[:-taken], counts[-taken:].sum()
        gap, step = first - below[-1], np.median(np.diff(below[-_NEIGHBOURS - 1 :]))
        piled = rows >= _TIMES_COMMONER * np.median(counts[:-taken][-_NEIGHBOURS:])
        # The longer a filler is, the less likely a quantity is to spell it by chance.
        far = gap > below[-1] - below[0] and (rows >= _FEWEST_ROWS or first >= 999)
        if far or (piled and (gap >= _TIMES_FURTHER * step or first >= 999)):
            return taken
    return 0


def _negative_marks(values: np.ndarray, counts: np.ndarray) -> int:
    """How many values are negative, if they are a few marks in a column that is otherwise never negative."""
    marks = int(values.searchsorted(0))
    if not 0 < marks <= min(_MOST_SUSPECTS, len(values) - _FEWEST_QUANTITIES) or counts[:marks].sum() < _FEWEST_ROWS:
        return 0
    if not all(value in range(-9, 0) or _is_filler(-value) for value in values[:marks].tolist()):
        return 0
    quantities, rows, most = values[marks:], counts[marks:], counts[:marks].max()
    step = np.median(np.diff(quantities[: _NEIGHBOURS + 1]))
    # A scale that merely starts below zero, such as -2 to 5, goes on in the same steps and thins out at its end.
    apart = quantities[0] - values[marks - 1] > 1.5 * min(step, 1)
    piled = most >= _TIMES_COMMONER * rows[:_NEIGHBOURS].max()
    lone = marks == 1 and len(quantities) >= 4 * _FEWEST_QUANTITIES and counts[0] > rows[0]
    # Thinly spread numbers have gaps by chance, but then no value repeats much.
    repeats = most >= _FEWEST_ROWS and (values[marks - 1] <= -5 or most > np.median(rows))
    return marks if piled or (repeats and (apart or lone)) else 0
