"""From parsed flags to what the engine takes."""

import json
import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from rulefront.cli.console import tell
from rulefront.data.schema import kind_overrides
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.metrics.costs import Costs
from rulefront.metrics.fronts import Limits
from rulefront.reading.sheet import ReadOptions, load_sheet


def read_options(arguments: Namespace) -> ReadOptions:
    separator = "\t" if arguments.separator in ("tab", "\\t") else arguments.separator
    return ReadOptions(arguments.encoding, separator, arguments.header_row, arguments.sheet, arguments.decimal)


def table_from(arguments: Namespace, source: str) -> Table:
    return tables_from(arguments, [source])[0]


def tables_from(arguments: Namespace, sources: Sequence[str]) -> list[Table]:
    """A column named in --categorical or --ignore need be in only one of the tables."""
    sheets = [load_sheet(source, options=read_options(arguments)) for source in sources]
    overrides = kind_overrides(arguments.categorical, arguments.ignore)
    columns = [{name.casefold() for name in sheet.kinds} for sheet in sheets]
    anywhere = set().union(*columns)
    tables = []
    for sheet, own in zip(sheets, columns, strict=True):
        prefix = f"{sheet.name}: " * (len(sheets) > 1)
        kinds = {name: kind for name, kind in overrides.items() if name.casefold() not in anywhere - own}
        try:
            tables.append(sheet.table(arguments.target, kinds))
        except InputError as error:
            raise InputError(f"{prefix}{error}") from None
        tell(*(prefix + notice for notice in tables[-1].notices))
    return tables


def costs_from(arguments: Namespace) -> Costs | None:
    if arguments.costs is None:
        return None
    if arguments.positive is None:
        raise InputError("--costs needs --positive, the class whose misses have the first cost.")
    return Costs(arguments.positive, *arguments.costs)


def limits_from(arguments: Namespace, costs: Costs | None) -> Limits:
    names = ("min_recall", "min_precision", "max_flagged", "max_rules")
    given = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    return Limits(arguments.positive or (costs.positive if costs else None), **given)


def assignments(texts: Iterable[str]) -> dict[str, Any]:
    """`name=value` flags. A value is a number, true, false, none or a JSON object; anything else is text."""
    found: dict[str, Any] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f'--set needs name=value, not "{text}".')
        try:
            found[name] = json.loads({"none": "null", "true": "true", "false": "false"}.get(value.lower(), value))
        except ValueError:
            found[name] = float(value) if re.fullmatch(r"\.\d+", value) else value
    return found
