"""The stages that read a raw cell as Rulefront reads a file's: as a float64 or a known category, or NULL."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from unicodedata import normalize

from rulefront.data.labels import BOOLEANS
from rulefront.export.columns import ColumnReading
from rulefront.export.contents import numbers_among
from rulefront.export.sql.stages import Stages

_BLANKS = " \t\n\r\xa0\u202f\u3000\u200b\u200e\u200f\ufeff"
_AROUND_DIGITS = "()-$€£¥₹"


def read_cells(stages: Stages, readings: Mapping[str, ColumnReading]) -> dict[str, str]:
    """For each column, the name of the working column that holds what was read."""
    names = {}
    for position, (column, reading) in enumerate(readings.items(), start=1):
        name = f"c{position}_" + "_".join(re.findall("[a-z0-9]+", column.lower()))[:30]
        (_read_number if reading.numeric else _read_category)(stages, name, stages.cell(column), reading)
        names[column] = name
    return names


def category(value: str) -> str:
    """What stands for a category once it is read. MySQL and SQL Server ignore spaces at the end of a text."""
    return f"{value}␣" if value.endswith(" ") else value


def _trimmed(stages: Stages, text: str, characters: str) -> str:
    return stages.dialect.spell("trimmed", x=text, characters=stages.dialect.character_set(characters))


def _text_of(stages: Stages, cell: str) -> str:
    return stages.dialect.spell("exact", x=stages.dialect.spell("as_text", x=cell))


def _replaced(stages: Stages, text: str, changes: Mapping[str, str]) -> str:
    quoted = stages.dialect.text
    return reduce(lambda inner, old: f"REPLACE({inner}, {quoted(old)}, {quoted(changes[old])})", changes, text)


def _stored_number(stages: Stages, name: str, cell: str) -> str:
    spell = stages.dialect.spell
    return stages.add(f"{name}_stored", f"CASE WHEN {spell('is_number', x=cell)} THEN {spell('as_double', x=cell)} END")


def _read_number(stages: Stages, name: str, cell: str, reading: ColumnReading) -> None:
    spell, use = stages.dialect.spell, stages.use
    stored = _stored_number(stages, name, cell)
    dropped = dict.fromkeys([*sorted(reading.units, key=len, reverse=True), " ", "\xa0", "\u202f", "'"], "")
    bare = _replaced(stages, _trimmed(stages, _text_of(stages, cell), _BLANKS), {**dropped, "\u2212": "-"})
    text = stages.add(f"{name}_text", f"CASE WHEN NOT ({spell('is_number', x=cell)}) THEN {bare} END", is_text=True)

    unsigned = spell("unpadded", x=_trimmed(stages, use(text), _AROUND_DIGITS), character="'+'")
    digits = stages.add(f"{name}_digits", unsigned, is_text=True)
    plain = stages.add(f"{name}_plain", _with_decimal_point(stages, use(digits), reading.decimal), is_text=True)

    minus = f"{use(text)} LIKE '%(%)%' OR REPLACE(UPPER({use(text)}), 'E-', '') LIKE '%-%'"
    signed = f"CASE WHEN {minus} THEN -1 ELSE 1 END\n    * {spell('parsed', x=use(plain))}"
    number = stages.add(f"{name}_number", f"COALESCE({use(stored)}, {signed})")
    stages.add(name, spell("finite", x=use(number)))


def _with_decimal_point(stages: Stages, digits: str, decimal: str) -> str:
    """The other mark groups thousands where it can. Where it cannot, as in 1,5, it is the decimal mark."""
    other = "," if decimal == "." else "."

    def like(*patterns: str) -> str:
        return " OR ".join(f"{digits} LIKE '{pattern}'" for pattern in patterns)

    grouped = (
        f"({like(f'_{other}%', f'__{other}%', f'___{other}%')})\n"
        f"      AND ({like(f'%{other}___', f'%{other}___{decimal}%')}) AND NOT ({like('0%', f'%{decimal}%{other}%')})"
    )
    reversed_marks = like(f"%{decimal}___{other}%", f"%{decimal}___{decimal}___")
    return (
        f"REPLACE(CASE\n    WHEN {grouped}\n      THEN REPLACE({digits}, '{other}', '')\n"
        f"    WHEN {reversed_marks} THEN REPLACE({digits}, '{decimal}', '')\n    ELSE {digits} END, ',', '.')"
    )


def _read_category(stages: Stages, name: str, cell: str, reading: ColumnReading) -> None:
    dialect, use = stages.dialect, stages.use
    raw = stages.add(f"{name}_raw", _text_of(stages, cell), is_text=True)
    stored = _stored_number(stages, name, cell) if reading.may_be_numeric else None
    text = stages.add(f"{name}_text", _trimmed(stages, use(raw), _BLANKS), is_text=True)
    without_spaces = _replaced(stages, f"LOWER({use(text)})", dict.fromkeys(" \xa0\t", ""))
    key = stages.add(f"{name}_key", without_spaces, is_text=True)

    def given(value: str) -> str:
        return dialect.text(category(value))

    def branches() -> Iterator[tuple[str, str]]:
        for value in sorted(value for value in reading.known if value != value.strip(_BLANKS)):
            bar = dialect.text("|")
            yield f"{dialect.joined([use(raw), bar])} = {dialect.text(value + '|')}", given(value)
        if stored:
            yield f"{use(stored)} IS NOT NULL AND {dialect.spell('finite', x=use(stored))} IS NULL", "NULL"
            for number, value in _by_number(reading).items():
                yield f"{use(stored)} = {dialect.number(number)}", given(value)
        spellings = defaultdict(list)
        for spelling, value in reading.merged.items():
            spellings[value].append(spelling)
        for value, texts in sorted(spellings.items()):
            yield f"{use(text)} IN ({dialect.texts(texts)})", given(value)
        for folded, value in sorted(reading.by_key.items()):
            padded = folded.isdigit() and folded != "0"
            tested = dialect.spell("unpadded", x=use(key), character="'0'") if padded else use(key)
            yield f"{tested} IN ({dialect.texts(_keys(folded, value))})", given(value)
        if reading.gaps_in_any_case:
            yield f"{use(key)} IN ({dialect.texts(reading.gaps_in_any_case)})", "NULL"
        yield f"{use(text)} IN ({dialect.texts(reading.gaps)})", "NULL"

    cases = "".join(f"\n    WHEN {test} THEN {result}" for test, result in branches())
    stages.add(name, f"CASE{cases}\n    ELSE {use(text)} END", is_text=True)


def _by_number(reading: ColumnReading) -> dict[float, str]:
    """The category that each stored number stands for. Several databases store Booleans as 1 and 0."""
    values = sorted(reading.known, key=lambda value: (value in reading.tested, -len(value), value))
    booleans = {float(BOOLEANS[value.lower()]): value for value in values if value.lower() in BOOLEANS}
    numbers = booleans | {number: value for value in values for number in numbers_among([value])}
    return {number: value for number, value in sorted(numbers.items()) if value in reading.tested}


def _keys(folded: str, value: str) -> set[str]:
    """What the usual spellings of a value come to in SQL, where LOWER may know only the letters A to Z."""
    if re.fullmatch(r"-?\d+", folded):
        zeros = ("00", "000") if folded == "0" else ()
        return {folded, *zeros, *(f"{folded}{mark}{zero}" for mark in ".," for zero in ("0", "00"))}
    if re.fullmatch(r"-?\d+\.\d\d?", folded):
        return {folded, folded.replace(".", ",")}
    stems = {value, value.lower(), value.upper(), value.title(), value.capitalize(), folded}
    stems = {normalize(form, "".join(stem.split())) for stem in stems for form in ("NFC", "NFD")}
    keys = {lowered for stem in stems for lowered in (stem.lower(), stem.encode().lower().decode())}
    if folded[-1:].isalpha():
        return {key.removesuffix(".") + stop for key in keys for stop in ("", ".")}
    return keys
