"""A run's table without the values of the columns that no rule may test, for a file that travels."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from rulefront.data.schema import Schema
from rulefront.data.spellings import find_name
from rulefront.data.table import Table
from rulefront.errors import listing
from rulefront.search.settings import Settings

_NOTICE = "This run was saved without the values of the columns that are kept out of its rules"
# These quote a cell without naming its column.
_QUOTING_ANY_CELL = re.compile(
    r'^(Skipped row [^"]*): ".*|^(The text was read in the encoding \S+)\. If ".*', re.DOTALL
)


def kept_out_columns(schema: Schema, settings: Settings) -> list[str]:
    """The figures cannot do without a weight, or a column that costs are a multiple of, so those are not among them."""
    priced = {find_name(name, schema.roles) for name in settings.costs.columns} if settings.costs else set()
    return [name for name in schema.named("key", "group", "time", "unused", "ignored") if name not in priced]


def without_values(table: Table, names: Collection[str]) -> Table:
    """It divides as before: a key that holds rows together becomes a group's number, and a time its place in order."""
    frame, kinds, roles = table.frame.copy(deep=False), dict(table.kinds), dict(table.schema.roles)
    for name in names:
        values = frame[name]
        repeats = roles[name] == "key" and values.nunique() < values.count()
        if roles[name] == "time":
            frame[name], kinds[name] = table.times, "numeric"
        elif roles[name] == "group" or (repeats and table.schema.only("group")):
            codes = pd.Series(values.factorize()[0] + 1, frame.index)
            frame[name], kinds[name] = ("group " + codes.astype("str")).where(codes > 0), "identifier"
        else:
            frame[name], kinds[name], roles[name] = np.nan, "ignored", "unused"
    notices = [notice for notice in discreet(table.notices, table, names) if not notice.startswith(_NOTICE)]
    return replace(
        table,
        frame=frame,
        schema=replace(table.schema, kinds=kinds, roles=roles),
        notices=(*notices, f"{_NOTICE}: {listing(names, 20)}."),
        notations={name: notation for name, notation in table.notations.items() if name not in names},
    )


def discreet(notices: Iterable[str], table: Table, names: Collection[str]) -> tuple[str, ...]:
    """Without the notices that quote a cell of one of these columns."""
    # Longest first, since a name may hold quotes and so another name.
    columns = re.compile("|".join(re.escape(f'"{name}"') for name in sorted(table.frame, key=len, reverse=True)))

    def quotes_a_cell(notice: str) -> bool:
        named = {name[1:-1] for name in columns.findall(notice)}
        return '"' in columns.sub("", notice) and not named.isdisjoint(names)

    shortened = (_QUOTING_ANY_CELL.sub(r"\1\2.", notice) for notice in notices)
    return tuple(notice for notice in shortened if not quotes_a_cell(notice))
