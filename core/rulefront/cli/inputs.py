"""From parsed flags to what the engine takes."""

import json
import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rulefront.analysis.scope import require
from rulefront.data.codes import codes_from_flags, with_codes
from rulefront.data.schema import kind_overrides
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.metrics.costs import Costs
from rulefront.metrics.limits import Limits
from rulefront.reading.sheet import ReadOptions, load_sheet

if TYPE_CHECKING:
    from rulefront.search.settings import Settings


def read_options(arguments: Namespace) -> ReadOptions:
    separator = "\t" if arguments.separator in ("tab", "\\t") else arguments.separator
    return ReadOptions(arguments.encoding, separator, arguments.header_row, arguments.sheet, arguments.decimal)


def tables_from(arguments: Namespace, sources: Sequence[str]) -> list[Table]:
    """A column named in --categorical, --numeric, --ignore or --group need be in only one of the tables."""
    sheets = [load_sheet(source, options=read_options(arguments)) for source in sources]
    overrides = kind_overrides(arguments.categorical, arguments.ignore, arguments.numeric)
    columns = [{name.casefold() for name in sheet.kinds} for sheet in sheets]
    anywhere = set().union(*columns)
    tables = []
    for sheet, own in zip(sheets, columns, strict=True):
        prefix = f"{sheet.name}: " * (len(sheets) > 1)
        kinds = {name: kind for name, kind in overrides.items() if name.casefold() not in anywhere - own}
        try:
            group = None if str(arguments.group).casefold() in anywhere - own else arguments.group
            table = sheet.table(arguments.target, kinds, arguments.task)
            tables.append(table.with_roles(group, arguments.time, arguments.weight))
            codes = {n: c for n, c in codes_from_flags(arguments.codes).items() if n.casefold() not in anywhere - own}
            tables[-1] = with_codes(tables[-1], codes)
        except InputError as error:
            raise InputError(f"{prefix}{error}") from None
    return tables


def costs_from(arguments: Namespace) -> Costs | None:
    if arguments.costs is None:
        return None
    if arguments.positive is None:
        raise InputError("--costs needs --positive, the class whose misses have the first cost.")
    return Costs(arguments.positive, *arguments.costs)


def limits_from(arguments: Namespace, settings: "Settings") -> Limits:
    names = ("min_recall", "min_precision", "max_flagged", "max_rules")
    given = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    if arguments.positive is not None or set(given) - {"max_rules"}:
        require("goal", settings.task)
    return Limits(arguments.positive or settings.class_of_interest, **given)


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
