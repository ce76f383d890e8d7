"""Working columns, each computed once for a row, and the query that holds them without returning them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from rulefront.errors import InputError
from rulefront.export.sql.dialects import Dialect, Step, listed

_ROW = "rulefront_row"


class Stages:
    """A working column comes in the first stage after those that `use` has named since the last `add`."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.steps: list[list[Step]] = []
        self.stage_of: dict[str, int] = {}
        self.used: set[int] = set()
        self.copies: dict[str, str] = {}

    def cell(self, column: str) -> str:
        """A column of the table, which only the first stage may read."""
        if column.lower() in ("true", "false") and not self.dialect.lateral:
            # SQLite lets no subquery return a column of such a name.
            self.copies[column] = f"rulefront_{column.lower()}"
            return f"t.{self.copies[column]}"
        # Unqualified, a quoted name that the table lacks would be a string to SQLite, and no error.
        return f"t.{self.dialect.name(column)}"

    def use(self, name: str) -> str:
        self.used.add(self.stage_of[name])
        return f"s{self.stage_of[name]}.{name}" if self.dialect.lateral else name

    def add(self, name: str, sql: str, *, is_text: bool = False) -> str:
        latest = max(self.used, default=0)
        if latest == len(self.steps):
            self.steps.append([])
        self.steps[latest].append(Step(name, sql, is_text, frozenset(f"s{stage}" for stage in self.used)))
        self.stage_of[name], self.used = latest + 1, set()
        return name

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For adding a working column while another is half written."""
        used, self.used = self.used, set()
        yield
        self.used = used

    def query(self, outputs: Mapping[str, str], table: Sequence[str], kept: Mapping[str, str] | None) -> str:
        """The outputs, and then the table's columns: all, or the `kept` ones under their new names."""
        dialect = self.dialect
        self._check_size()
        source = ".".join(map(dialect.name, table))
        own = ["t.*"] if kept is None else [f"{self.cell(old)} AS {dialect.name(new)}" for old, new in kept.items()]
        answers = [f"{sql} AS {dialect.name(name)}" for name, sql in outputs.items()]
        if dialect.lateral:
            joins = "".join(f"\n{dialect.stage(f's{at}', steps)}" for at, steps in enumerate(self.steps, start=1))
            return f"SELECT{_lines([*answers, *own])}\nFROM {source} AS t{joins}\n"
        # SQLite can neither join a subquery to each row nor leave columns out of a star. So rows are numbered and
        # meet their answers again at the end. The number also keeps DuckDB to the table's order.
        copies = "".join(f", t.{dialect.name(column)} AS {copy}" for column, copy in self.copies.items())
        common = [f"rulefront_0 AS MATERIALIZED (SELECT ROW_NUMBER() OVER () AS {_ROW}, *{copies} FROM {source} AS t)"]
        for at, steps in enumerate(self.steps):
            # Unless a stage is materialized, SQLite copies each formula to every place that uses it.
            selected = f"{'*' if at else _ROW},{listed(steps)}"
            common.append(f"rulefront_{at + 1} AS MATERIALIZED (SELECT {selected}\nFROM rulefront_{at} AS t)")
        # SQLite expects fewer rows of each stage than of the last, and would soon join them without an index, in
        # quadratic time. The empty union restores its estimate, and CROSS JOIN settles which side gets the index.
        common.append(
            f"rulefront_answers AS MATERIALIZED (SELECT{_lines([*answers, _ROW])}\nFROM rulefront_{len(self.steps)}\n"
            f"UNION ALL SELECT {'NULL, ' * len(answers)}NULL FROM rulefront_0 WHERE 0 = 1)"
        )
        shown = ", ".join([*(f"a.{dialect.name(name)}" for name in outputs), *own])
        joined = f"SELECT {shown}\nFROM rulefront_answers AS a CROSS JOIN rulefront_0 AS t WHERE a.{_ROW} = t.{_ROW}"
        if kept is None:
            # In a subquery, both databases rename the later of two columns that share a name.
            joined = f"SELECT * FROM ({joined}) AS t"
        return "WITH " + ",\n".join(common) + f"\n{joined}\nORDER BY t.{_ROW}\n"

    def _check_size(self) -> None:
        dialect, widths = self.dialect, [len(steps) for steps in self.steps]
        columns = max(widths, default=0) if dialect.lateral else 1 + sum(widths)
        sizes = {"working columns": (columns, dialect.most_columns), "stages": (len(widths), dialect.most_stages)}
        for what, (needed, most) in sizes.items():
            if needed > most:
                raise InputError(
                    f"SQL for {dialect.title} cannot hold this set: it takes {needed:,} {what}, and the limit is "
                    f"{most:,}. Export to Python."
                )


def _lines(columns: Sequence[str]) -> str:
    return ",".join(f"\n  {column}" for column in columns)
