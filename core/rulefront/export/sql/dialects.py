"""How each database spells things. sqlglot knows most of it; each subclass adds the traps that a translation misses.

An idiom is a piece of SQL with parts named in braces, such as `LOWER({x})`.
"""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from rulefront.data.labels import as_text
from rulefront.errors import InputError, unknown_name

# SQLite refuses a chain of 1,000 operators, and SQL Server a CONCAT of 255 texts.
_LONGEST_CHAIN = 100
_DIGITS = "'0123456789'"
# Some databases fail on a number that overflows, so an exponent has two digits at most.
_UNSIGNED = "'^([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)?$'"


class Step(NamedTuple):
    """A working column. `reads` has the aliases of the stages that it uses."""

    name: str
    sql: str
    is_text: bool
    reads: frozenset[str]


class Dialect:
    title: str
    sqlglot_name: str
    # Whether stages are joined to each row of the table. If not, they are common table expressions.
    lateral = True
    most_columns = 1000
    most_stages = 250

    # Idioms that sqlglot translates from DuckDB's SQL, unless a dialect has its own.
    as_text = as_double = is_number = parsed = finite = exact = trimmed = unpadded = boolean = ""
    after = length = start = ""
    # Whether texts are joined by a function, since || means something else or nothing.
    concat = False

    def spell(self, idiom: str, **parts: str) -> str:
        return (getattr(self, idiom) or _translated(_IDIOMS[idiom], self.sqlglot_name)).format(**parts)

    def name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.sqlglot_name)

    def text(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.sqlglot_name)

    def texts(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.text, sorted(set(texts))))

    def character_set(self, characters: str) -> str:
        """The characters, as `trimmed` takes them."""
        return self.text(characters)

    def joined(self, texts: Sequence[str]) -> str:
        if self.concat and len(texts) > _LONGEST_CHAIN:
            return self.joined([self.joined(texts[:_LONGEST_CHAIN]), self.joined(texts[_LONGEST_CHAIN:])])
        return f"CONCAT({', '.join(texts)})" if self.concat and len(texts) > 1 else chained(texts, " || ")

    def double(self, value: float) -> str:
        """Exactly this float64. Without an exponent, most databases would take it for a decimal."""
        literal = as_text(float(value))
        return literal if "e" in literal else f"{literal}e0"

    def number(self, value: float) -> str:
        """A number to compare a float64 with."""
        return as_text(float(value)) if _is_short(value) else self.double(value)

    def stage(self, alias: str, steps: Sequence[Step]) -> str:
        """The join that adds these columns to each row."""
        return f"CROSS JOIN LATERAL (SELECT{listed(steps)}\n) AS {alias}"


_IDIOMS = {
    "as_text": "CAST({x} AS TEXT)",
    "as_double": "CAST({x} AS DOUBLE)",
    # Text without a sign or spaces as a number, or NULL.
    "parsed": "TRY_CAST({x} AS DOUBLE)",
    # NaN fails too: it is either above all numbers, or fails every comparison.
    "finite": "CASE WHEN ABS({x}) <= 1.7976931348623157e308 THEN {x} END",
    # Text that compares character by character, whatever its column's collation.
    "exact": "{x}",
    "trimmed": "TRIM({x}, {characters})",
    "unpadded": "LTRIM({x}, {character})",
    "boolean": "CAST({x} AS BOOLEAN)",
    "after": "SUBSTRING({x}, STRPOS({x}, {mark}) + 1, LENGTH({x}))",
    "length": "LENGTH({x})",
    "start": "SUBSTRING({x}, 1, {length})",
}


@cache
def _translated(idiom: str, dialect: str) -> str:
    translated = sqlglot.transpile(re.sub(r"\{(\w+)\}", r"part_\1", idiom), read="duckdb", write=dialect)[0]
    return re.sub(r"part_(\w+)", r"{\1}", translated)


def listed(steps: Sequence[Step]) -> str:
    return ",".join(f"\n  {step.sql} AS {step.name}" for step in steps)


def case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    whens = "".join(f"\n    WHEN {test} THEN {result}" for test, result in branches)
    return f"CASE{whens}\n    ELSE {otherwise} END" if whens else otherwise


def chained(terms: Sequence[str], joint: str) -> str:
    while len(terms) > _LONGEST_CHAIN:
        terms = [f"({joint.join(terms[at : at + _LONGEST_CHAIN])})" for at in range(0, len(terms), _LONGEST_CHAIN)]
    return joint.join(terms)


def _is_short(value: float) -> bool:
    """Whether every database reads its decimal as this float64. SQLite misrounds one that is nearly half-way."""
    literal = as_text(float(value))
    error = abs(Fraction(literal) - Fraction(value)) / Fraction(math.ulp(value))
    few_digits = len(literal.lstrip("-0.").replace(".", "")) <= 15
    return few_digits and (value == 0 or 1e-7 <= abs(value) < 1e15) and error < 0.499


class Portable(Dialect):
    """What SQLite and DuckDB both run. They have no regular expression or lenient cast in common."""

    title, sqlglot_name = "SQLite and DuckDB", "duckdb"
    lateral = False
    most_columns = 2000
    is_number = "SUBSTR(TYPEOF({x}), 1, 4) NOT IN ('text', 'VARC', 'ENUM', 'BOOL')"
    after = "SUBSTR({x}, INSTR({x}, {mark}) + 1)"
    parsed = (
        f"CASE WHEN (TRIM({{x}}, {_DIGITS}) IN ('', '.') AND {{x}} NOT IN ('', '.'))"
        f"\n    OR (UPPER(TRIM({{x}}, '.' || {_DIGITS})) IN ('E', 'E-', 'E+') AND {{x}} GLOB '*[0-9]*[eE]*[0-9]'"
        " AND {x} NOT LIKE '%.%.%' AND UPPER({x}) NOT LIKE '%E%.%')\n    THEN CAST({x} AS DOUBLE) END"
    )
    finite = "CASE WHEN ABS({x}) < 9e999 THEN {x} END"
    exact = '{x} COLLATE "binary"'

    def double(self, value: float) -> str:
        """A number that SQLite might misread is written as a whole number scaled by powers of two."""
        if _is_short(value):
            return super().double(value)
        fraction, exponent = math.frexp(value)
        steps, rest = divmod(abs(exponent - 53), 62)
        scaling = "".join(f" {'*' if exponent > 53 else '/'} {2**power}" for power in (*[62] * steps, rest) if power)
        return f"/* {as_text(float(value))} */ (CAST({int(fraction * 2**53)} AS DOUBLE){scaling})"


class SQLite(Portable):
    title, sqlglot_name = "SQLite", "sqlite"
    is_number = "TYPEOF({x}) <> 'text'"


class DuckDB(Portable):
    title = "DuckDB"
    most_columns = 100_000
    parsed = f"CASE WHEN REGEXP_MATCHES({{x}}, {_UNSIGNED}) THEN CAST({{x}} AS DOUBLE) END"
    double = Dialect.double


class PostgreSQL(Dialect):
    title, sqlglot_name = "PostgreSQL", "postgres"
    most_columns = 1664
    is_number = "PG_TYPEOF({x}) IN ('int2'::REGTYPE, 'int4', 'int8', 'float4', 'float8', 'numeric')"
    # Casts are checked before any row is read, and only text can be made of every type.
    as_double = "CASE WHEN PG_TYPEOF({x}) = 'float4'::REGTYPE THEN {x}::TEXT::FLOAT4 ELSE {x}::TEXT::FLOAT8 END"
    parsed = f"CASE WHEN {{x}} ~ {_UNSIGNED} THEN CAST({{x}} AS DOUBLE PRECISION) END"
    exact = '{x} COLLATE "C"'

    def text(self, text: str) -> str:
        # An escape string means the same whatever standard_conforming_strings is set to.
        return "E" + super().text(text.replace("\\", "\\\\")) if "\\" in text else super().text(text)

    def double(self, value: float) -> str:
        return f"{as_text(float(value))}::FLOAT8" if value >= 0 else f"-{self.double(-value)}"

    def stage(self, alias: str, steps: Sequence[Step]) -> str:
        # OFFSET keeps the planner from copying each formula to every place that uses it. Earlier stages are read
        # once, since every mention of an outer column becomes a key of a cache that takes only 1,664.
        read = ", ".join(f"(SELECT {s}.* OFFSET 0) AS {s}" for s in sorted({s for step in steps for s in step.reads}))
        return f"CROSS JOIN LATERAL (SELECT{listed(steps)}\n{f'FROM {read} ' * bool(read)}OFFSET 0) AS {alias}"


class MySQL(Dialect):
    title, sqlglot_name = "MySQL and MariaDB", "mysql"
    most_stages = 60
    concat = True
    as_text = "CONVERT({x} USING utf8mb4)"
    is_number = "CHARSET({x}) = 'binary'"
    parsed = f"CASE WHEN {{x}} REGEXP {_UNSIGNED} THEN CAST({{x}} AS DOUBLE) END"
    exact = "{x} COLLATE utf8mb4_bin"
    # Its TRIM takes one string, and no set of characters.
    trimmed = "REGEXP_REPLACE({x}, {characters}, '')"

    def text(self, text: str) -> str:
        if "\\" in text or not text.isprintable():
            # What a backslash means depends on the session's sql_mode.
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return "_utf8mb4" * (not text.isascii()) + super().text(text)

    def character_set(self, characters: str) -> str:
        either = "[" + characters.replace("-", "") + "-" * ("-" in characters) + "]+"
        return self.text(f"^{either}|{either}$")

    def stage(self, alias: str, steps: Sequence[Step]) -> str:
        # MariaDB has no LATERAL, but this table function may read the row.
        types = {True: "LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin", False: "DOUBLE"}
        values = ",".join(f"\n  {step.sql}" for step in steps)
        columns = ",".join(f"\n  {s.name} {types[s.is_text]} PATH '$[{at}]'" for at, s in enumerate(steps))
        return f"CROSS JOIN JSON_TABLE(JSON_ARRAY({values}\n), '$' COLUMNS ({columns}\n)) AS {alias}"


class SQLServer(Dialect):
    title, sqlglot_name = "SQL Server", "tsql"
    most_columns = 4096
    concat = True
    # A plain cast would keep six digits of a float, and lose characters outside the code page.
    as_text = "CONVERT(NVARCHAR(4000), {x}, 3)"
    # Only text keeps both zeros. SQL_VARIANT_PROPERTY refuses a column of the type NVARCHAR(MAX).
    is_number = "CONVERT(NVARCHAR(4000), COALESCE(NULLIF({x}, {x}), '00')) <> '00'"
    parsed = "TRY_CAST(NULLIF({x}, '') AS FLOAT)"
    exact = "{x} COLLATE Latin1_General_100_BIN2"
    unpadded = "SUBSTRING({x}, PATINDEX('%[^' + {character} + ']%', {x} + '|'), 4000)"

    def text(self, text: str) -> str:
        # A backslash before a line break would continue the line.
        pieces = [f"N{Dialect.text(self, piece)}" for piece in re.split(r"(?<=\\)(?=[\r\n])", text)]
        return self.joined(pieces) if len(pieces) > 1 else pieces[0]

    def stage(self, alias: str, steps: Sequence[Step]) -> str:
        return f"CROSS APPLY (SELECT{listed(steps)}\n) AS {alias}"


class BigQuery(Dialect):
    title, sqlglot_name = "BigQuery", "bigquery"
    most_columns = 10_000
    is_number = "TYPEOF({x}) NOT IN ('STRING', 'BOOL')"
    as_double = "SAFE_CAST(CAST({x} AS STRING) AS FLOAT64)"
    exact = "COLLATE({x}, '')"

    def stage(self, alias: str, steps: Sequence[Step]) -> str:
        return f"CROSS JOIN UNNEST([STRUCT({listed(steps)}\n)]) AS {alias}"


class Snowflake(Dialect):
    title, sqlglot_name = "Snowflake", "snowflake"
    is_number = "TYPEOF(TO_VARIANT({x})) IN ('INTEGER', 'DECIMAL', 'DOUBLE')"
    as_double = "AS_DOUBLE(TO_VARIANT({x}))"
    parsed = "TRY_TO_DOUBLE({x})"
    finite = "CASE WHEN ABS({x}) < 'inf'::DOUBLE THEN {x} END"
    exact = "COLLATE({x}, '')"

    def double(self, value: float) -> str:
        # Even with an exponent, a literal is a decimal of 38 digits.
        return f"'{as_text(float(value))}'::DOUBLE"


class Spark(Dialect):
    title, sqlglot_name = "Spark", "spark"
    most_columns = 10_000
    is_number = "TYPEOF({x}) NOT LIKE 'string%' AND TYPEOF({x}) <> 'boolean'"
    as_double = "TRY_CAST({x} AS DOUBLE)"
    # Its cast would take 3d and 3f for 3.
    parsed = f"CASE WHEN {{x}} RLIKE {_UNSIGNED} THEN CAST({{x}} AS DOUBLE) END"

    def text(self, text: str) -> str:
        # Spark fills in ${name} before it parses a query, even inside quotes.
        return super().text(text).replace("${", "$\\{")


DIALECTS: dict[str, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": PostgreSQL(),
    "mysql": MySQL(),
    "sqlserver": SQLServer(),
    "bigquery": BigQuery(),
    "snowflake": Snowflake(),
    "spark": Spark(),
}
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "tsql": "sqlserver", "mssql": "sqlserver"}


def dialect_named(name: str | None) -> Dialect:
    if name is None:
        return Portable()
    key = re.sub(r"[ _-]", "", name).lower()
    if (key := _OTHER_NAMES.get(key, key)) not in DIALECTS:
        raise InputError(unknown_name("dialect", name, DIALECTS))
    return DIALECTS[key]
