"""The stages that read a raw cell as Rulefront reads a file's: as a float64 or a known category, or NULL."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce

from rulefront.export.columns import BLANKS, Amounts, Categories, Reading, lowered
from rulefront.export.sql.dialects import case
from rulefront.export.sql.stages import Stages


def read_cell(stages: Stages, name: str, column: str, reading: Reading) -> str:
    """The name of the working column that holds what was read."""
    if isinstance(reading, Amounts):
        return _read_number(stages, name, stages.cell(column), reading)
    return _read_category(stages, name, stages.cell(column), reading)


def category(value: str) -> str:
    """What stands for a category once it is read. MySQL and SQL Server ignore spaces at the end of a text."""
    return f"{value}␣" if value.endswith(" ") else value


def _trimmed(stages: Stages, text: str, characters: str) -> str:
    characters = "".join(dict.fromkeys(characters))
    return stages.dialect.spell("trimmed", x=text, characters=stages.dialect.character_set(characters))


def _text_of(stages: Stages, cell: str) -> str:
    return stages.dialect.spell("exact", x=stages.dialect.spell("as_text", x=cell))


def _replaced(stages: Stages, text: str, changes: Mapping[str, str]) -> str:
    quoted = stages.dialect.text
    return reduce(lambda inner, old: f"REPLACE({inner}, {quoted(old)}, {quoted(changes[old])})", changes, text)


def _stored_number(stages: Stages, name: str, cell: str) -> str:
    spell = stages.dialect.spell
    return stages.add(f"{name}_stored", f"CASE WHEN {spell('is_number', x=cell)} THEN {spell('as_double', x=cell)} END")


def _read_number(stages: Stages, name: str, cell: str, reading: Amounts) -> str:
    dialect, spell, use = stages.dialect, stages.dialect.spell, stages.use
    stored = _stored_number(stages, name, cell)
    # Signs of one character are trimmed off with the brackets, which is shorter than replacing each.
    signs = "".join(unit for unit in reading.names if len(unit) == 1 and not unit.isalnum())
    dropped = dict.fromkeys([*(unit for unit in reading.names if unit not in signs), " ", "\xa0", "\u202f", "'"], "")
    # A limit, such as <12 or 90+, is the number that it names.
    bare = _replaced(stages, _trimmed(stages, _text_of(stages, cell), BLANKS + "<>=≤≥+"), {**dropped, "\u2212": "-"})
    text = stages.add(f"{name}_text", f"CASE WHEN NOT ({spell('is_number', x=cell)}) THEN {bare} END", is_text=True)

    unsigned = _trimmed(stages, use(text), f"(){signs}{''.join(reading.powers)}-")
    digits = stages.add(f"{name}_digits", spell("unpadded", x=unsigned, character="'+'"), is_text=True)
    scale = stages.add(f"{name}_scale", _trimmed(stages, use(text), f"(){signs}0123456789.,+-"), is_text=True)

    # As an exponent, since 12.2 / 100 is not the float 0.122 that a threshold may be.
    suffixes = defaultdict(list, {"": ["e", "E"]})
    for suffix, power in reading.powers.items():
        suffixes[f"e{power}" if power else ""].append(suffix)
    exponent = case(((f"{use(scale)} IN ({dialect.texts(found)})", f"'{e}'") for e, found in suffixes.items()), "'?'")
    written = dialect.joined([_with_decimal_point(use(digits), reading.decimal), exponent])
    if reading.has_currency and signs:
        # A spreadsheet's accounting format shows 0 as a currency sign and a dash.
        written = case([(f"{use(text)} IN ({dialect.texts([f'{signs}-', f'-{signs}'])})", "'0'")], written)
    plain = stages.add(f"{name}_plain", written, is_text=True)

    minus = f"{use(text)} LIKE '%(%)%' OR REPLACE(UPPER({use(text)}), 'E-', '') LIKE '%-%'"
    signed = f"CASE WHEN {minus} THEN -1 ELSE 1 END\n    * {spell('parsed', x=use(plain))}"
    number = stages.add(f"{name}_number", f"COALESCE({use(stored)}, {signed})")
    gaps = [(f"{use(number)} = {dialect.number(code)}", "NULL") for code in reading.profile.notation.missing]
    finite = spell("finite", x=use(number))
    return stages.add(name, case(gaps, finite) if gaps else finite)


def _with_decimal_point(digits: str, decimal: str) -> str:
    """The other mark groups thousands where it can. Where it cannot, as in 1,5, it is the decimal mark."""
    other = "," if decimal == "." else "."

    def like(*patterns: str) -> str:
        return " OR ".join(f"{digits} LIKE '{pattern}'" for pattern in patterns)

    grouped = (
        f"({like(f'_{other}%', f'__{other}%', f'___{other}%')})\n"
        f"      AND ({like(f'%{other}___', f'%{other}___{decimal}%')})\n"
        f"      AND NOT ({like('0%', f'%{decimal}%{other}%', '%e%', '%E%')})"
    )
    reversed_marks = like(f"%{decimal}___{other}%", f"%{decimal}___{decimal}___")
    ungrouped = [
        (grouped, f"REPLACE({digits}, '{other}', '')"),
        (reversed_marks, f"REPLACE({digits}, '{decimal}', '')"),
    ]
    return f"REPLACE({case(ungrouped, digits)}, ',', '.')"


def _read_category(stages: Stages, name: str, cell: str, reading: Categories) -> str:
    dialect, use = stages.dialect, stages.use
    raw = stages.add(f"{name}_raw", _text_of(stages, cell), is_text=True)
    stored = _stored_number(stages, name, cell) if reading.may_be_numeric else None
    text = stages.add(f"{name}_text", _trimmed(stages, use(raw), BLANKS), is_text=True)
    squeezed = _replaced(stages, f"LOWER({use(text)})", dict.fromkeys(" \xa0\t", ""))
    key = stages.add(f"{name}_key", squeezed, is_text=True)

    def branches() -> Iterator[tuple[str, str | None]]:
        for spelling in reading.untidy:
            yield f"{dialect.joined([use(raw), dialect.text('|')])} = {dialect.text(spelling + '|')}", exact[spelling]
        if stored:
            yield f"{use(stored)} IS NOT NULL AND {dialect.spell('finite', x=use(stored))} IS NULL", None
            yield from ((f"{use(stored)} = {dialect.number(n)}", value) for n, value in reading.by_number.items())
        spellings = defaultdict(list)
        for spelling, value in exact.items():
            if spelling == spelling.strip(BLANKS):
                spellings[value].append(spelling)
        yield from ((f"{use(text)} IN ({dialect.texts(texts)})", value) for value, texts in spellings.items())
        for likeness, value in reading.by_likeness.items():
            padded = likeness.isdigit() and likeness != "0"
            tested = dialect.spell("unpadded", x=use(key), character="'0'") if padded else use(key)
            yield f"{tested} IN ({dialect.texts(lowered(value))})", value
        if reading.gaps_in_any_case:
            yield f"{use(key)} IN ({dialect.texts(reading.gaps_in_any_case)})", None

    exact = reading.exact
    results = [(test, "NULL" if value is None else dialect.text(category(value))) for test, value in branches()]
    return stages.add(name, case(results, use(text)), is_text=True)
