"""A path, a sample's name or an upload, read for training or for scoring."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Literal, TypeAlias

import pandas as pd

from rulefront.data import limits
from rulefront.data.bounded import read_at_most
from rulefront.data.codes import with_codes
from rulefront.data.memory import release_memory
from rulefront.data.schema import (
    TARGET_KINDS,
    ColumnKind,
    kind_overrides,
    left_out_notices,
    resolve_choices,
    task_asked,
)
from rulefront.data.table import Table, frame_of, labelled_rows
from rulefront.data.target import default_target, passed_over_notice, task_for, unlabelled_notice
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError, listing
from rulefront.reading.columns import FileColumn, Typed
from rulefront.reading.formats import open_grid
from rulefront.reading.layout import find_layout
from rulefront.reading.numbers import evident_decimal_mark
from rulefront.reading.options import ReadOptions as ReadOptions
from rulefront.reading.profiles import Profile, known_titles
from rulefront.reading.samples import SAMPLES, SampleTable

Source: TypeAlias = str | PathLike[str] | bytes

_AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class InputFile:
    """A file that is yet to be read. `name` is for one that comes as bytes."""

    source: Source
    options: ReadOptions = _AUTOMATIC
    name: str | None = None


@dataclass(frozen=True, eq=False)
class _File:
    name: str
    columns: dict[str, FileColumn]
    notices: tuple[str, ...]
    assumed: ReadOptions
    sheets: tuple[str, ...]
    sample: SampleTable | None


@dataclass(frozen=True, eq=False)
class Sheet:
    """A typed file, before a target is chosen. In `assumed`, None marks an option that the format does not have."""

    name: str
    frame: pd.DataFrame
    kinds: Mapping[str, ColumnKind]
    notices: tuple[str, ...]
    assumed: ReadOptions
    sheets: tuple[str, ...]
    _file: _File = field(repr=False)
    _typed: dict[tuple[str, ColumnKind], Typed] = field(repr=False)

    @cached_property
    def weight(self) -> str | None:
        """The column that the file itself declares to weigh its rows."""
        return next((name for name, column in self._file.columns.items() if column.source.role == "weight"), None)

    def target_for(self, target: str | None = None, kinds: Mapping[str, ColumnKind] | None = None) -> str:
        """The named column, or else the one that the file declares, or else the last that could be a target."""
        named, overrides = resolve_choices(list(self.kinds), target, kinds or {})
        if target is not None or len(self.kinds) == 1:
            return named
        chosen = {name: overrides.get(name, kind) for name, kind in self.kinds.items() if name != self.weight}
        declared = (n for n in chosen if self._file.columns[n].source.role == "target" and chosen[n] != "ignored")
        return next(declared, None) or default_target(self.frame, chosen)

    def table(
        self, target: str | None = None, kinds: Mapping[str, ColumnKind] | None = None, task: str | None = None
    ) -> Table:
        """`kinds` overrides the kinds of the columns that it names, and `task` the guess at what the target holds."""
        is_default = target is None
        target, overrides = resolve_choices(list(self.kinds), self.target_for(target, kinds), kinds or {})
        if len(self.kinds) == 1 and self.assumed.separator is not None:
            raise InputError(
                f'There is no usable column besides "{target}". If that holds several, name the separator between '
                "them, and see that whole lines are not in quotes."
            )
        asked = task_asked(task, target, overrides)
        is_numeric = self._file.columns[target].is_numeric and self.kinds[target] not in ("identifier", "date")
        task = task_for(
            target, self._as(target, "numeric").values if is_numeric or asked == REGRESSION else None, asked
        )
        chosen: dict[str, ColumnKind] = {**self.kinds, **overrides, target: TARGET_KINDS[task]}
        typed = {name: self._as(name, kind) for name, kind in chosen.items()}
        columns = {name: column.values for name, column in typed.items()}
        notations = {name: column.notation for name, column in typed.items()}
        notices = _notices(self._file, typed)
        if is_default and self._file.columns[target].source.role is None:
            notices += passed_over_notice(target, {name: kind for name, kind in chosen.items() if name != self.weight})
        table = Table.checked(self.name, columns, target, chosen, notices, overrides, notations, task)
        return table.with_roles(weight=self.weight) if chosen.get(self.weight or "") == "numeric" else table

    def _as(self, name: str, kind: ColumnKind) -> Typed:
        if kind == "ignored":
            return Typed(self.frame[name])
        if (name, kind) not in self._typed:
            self._typed[name, kind] = self._file.columns[name].typed(kind)
        return self._typed[name, kind]


def load_sheet(source: Source, *, name: str | None = None, options: ReadOptions = _AUTOMATIC) -> Sheet:
    """`source` is a path, a sample's name, or the bytes of a file called `name`."""
    file = _open(source, name, options)
    kinds = {title: column.kind for title, column in file.columns.items()}
    kinds |= {title: "ignored" for title, column in file.columns.items() if column.source.role == "ignored"}
    if file.sample is not None:
        kinds |= kind_overrides([title for title in file.sample.categorical if title in kinds], ())
    typed = {title: file.columns[title].typed(kind) for title, kind in kinds.items()}
    notices = (*_notices(file, typed), *left_out_notices(kinds))
    by_kind = {(title, kinds[title]): column for title, column in typed.items()}
    release_memory()
    return Sheet(file.name, _frame(typed), kinds, notices, file.assumed, file.sheets, file, by_kind)


def read_table(
    source: Source,
    target: str | None = None,
    *,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ignore: Iterable[str] = (),
    codes: Mapping[str, Iterable[float]] | None = None,
    task: str | None = None,
    name: str | None = None,
    options: ReadOptions = _AUTOMATIC,
) -> Table:
    """Read a path, a sample's name, or the bytes of a file called `name`. The target defaults to the last column.

    `codes` gives, by column, the numbers that are no quantities, such as -9. No threshold is true of them.
    `task` is "classification" or "regression". By default a target of many different numbers is taken for amounts.

    >>> table = read_table("heart", ignore=["age"])
    >>> len(table.y), "age" in table.X
    (270, False)
    """
    kinds = kind_overrides(categorical, ignore, numeric)
    table = load_sheet(source, name=name, options=options).table(target, kinds, task)
    release_memory()
    return with_codes(table, codes)


@dataclass(frozen=True, eq=False)
class Cases:
    """A file that existing rules are applied to. A column that they know goes by their spelling of its name."""

    columns: Mapping[str, FileColumn]
    notices: tuple[str, ...]

    def read(
        self, profiles: Mapping[str, Profile], others: bool = False, lenient: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """The columns that have a profile, and notices on them. The `others` are typed as they look."""
        typed = {
            title: column.like(profiles[title], lenient) if title in profiles else column.typed("ignored")
            for title, column in self.columns.items()
            if others or title in profiles
        }
        rows = pd.RangeIndex(len(next(iter(self.columns.values())).source))
        return _frame(typed).reindex(rows), [notice for column in typed.values() for notice in column.notices]

    def written(self, without: Collection[str] = ()) -> pd.DataFrame:
        """The cells as text, exactly as the file has them."""
        kept = [column for title, column in self.columns.items() if title not in without]
        return pd.DataFrame({column.name: column.as_written() for column in kept}, copy=False)


def open_cases(
    given: InputFile, names: Collection[str], *, needed: Collection[str] = (), every_row: bool = True
) -> Cases:
    """`names` are the columns that are known. It is quicker if only some are `needed`, and the others passed on.

    Without `every_row`, totals and notes are skipped as in training.
    """
    file = _open(given.source, given.name, given.options, names, every_row, needed)
    return Cases(dict(zip(known_titles(file.columns, names), file.columns.values(), strict=True)), file.notices)


def read_labelled(
    given: InputFile, profiles: Mapping[str, Profile], target: str, month_first: Mapping[str, bool] | None = None
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The labelled rows that existing rules are measured on, and notices. `month_first` is by column of dates."""
    cases = open_cases(given, [*profiles, *(orders := month_first or {})], every_row=False)
    cases = replace(cases, columns={n: replace(c, month_first=orders.get(n)) for n, c in cases.columns.items()})
    frame, notices = cases.read(profiles, others=True)
    if target in frame:
        of_amounts = target in profiles and profiles[target].kind == "numeric"
        notices += unlabelled_notice(target, int(frame[target].isna().sum()), of_amounts=of_amounts)
        frame = labelled_rows(frame, target)
    return frame, (*cases.notices, *notices)


def _frame(typed: Mapping[str, Typed]) -> pd.DataFrame:
    return frame_of({name: column.values for name, column in typed.items()})


def _notices(file: _File, typed: Mapping[str, Typed]) -> list[str]:
    return [*file.notices, *(notice for column in typed.values() for notice in column.notices)]


def _open(
    source: Source,
    name: str | None,
    options: ReadOptions,
    expected: Collection[str] = (),
    cases: bool = False,
    needed: Collection[str] = (),
) -> _File:
    content, file_name, sample = _fetch(source)
    grid = open_grid(content, (name or file_name) if isinstance(source, bytes) else file_name, options, needed)
    del content
    layout = find_layout(grid, options.header_row, expected, cases)
    evident = options.decimal or evident_decimal_mark(layout.columns.values())
    # Spreadsheets separate with semicolons where the comma is taken as the decimal mark.
    usual = {";": ",", ",": "."}.get(grid.assumed.separator or "")
    decimal = evident or usual or "."
    # Against the separator, the evidence may be a list such as "2,3" or a version such as 2.1.
    sure = evident is not None and usual in (None, evident)
    basis: Literal["given", "evident", "guessed"] = "given" if options.decimal else "evident" if sure else "guessed"
    columns = {
        title: FileColumn(title, cells, title in layout.unnamed, decimal, basis)
        for title, cells in layout.columns.items()
    }
    assumed = replace(grid.assumed, header_row=layout.header_row, decimal=decimal if grid.names is None else None)
    stem = PurePath(re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", name or file_name)).stem
    return _File(stem, columns, grid.notices + layout.notices, assumed, grid.sheets, sample)


def _fetch(source: Source) -> tuple[bytes, str, SampleTable | None]:
    """The content, the file's name, and the sample that it is."""
    if isinstance(source, bytes):
        limits.check_file_size(len(source))
        return source, "table", None
    path = Path(source)
    try:
        sample = None if path.is_file() else SAMPLES.get(str(source))
        path = path if sample is None else sample.path
        return read_at_most(path, limits.MAX_FILE_BYTES, "a table"), path.name, sample
    except FileNotFoundError:
        raise InputError(f'There is no such file or sample: "{source}". The samples are {listing(SAMPLES)}.') from None
    except OSError as error:
        raise InputError(f'"{source}" cannot be read: {error.strerror}.') from None
