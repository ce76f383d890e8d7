"""A rule set as one query: read the cells, work out the quantities, and take the first clause that applies.

A test of a NULL cell may come out NULL. That is as good as false here, since AND, OR and WHEN are all that read it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rulefront.data.labels import Label, as_text
from rulefront.errors import InputError
from rulefront.export.columns import column_readings
from rulefront.export.contents import description, label_type, numbers_among, refuse_characters, unused_name
from rulefront.export.sql.cells import category, read_cells
from rulefront.export.sql.dialects import Dialect, dialect_named
from rulefront.export.sql.stages import Stages
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Formula, Guard, IfElse, Operation
from rulefront.rules.ruleset import RuleSet

# SQLite refuses a chain of 1,000 ANDs, and its parser's stack overflows at about 30 brackets opened mid-chain.
_LONGEST_CHAIN = 100
_DEEPEST_IN_READING_ORDER = 8
_PART_OF_TABLE_NAME = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^]]+)]|([^.]+)')


def write_sql(ruleset: RuleSet, table: str, dialect: str | None, keep: Sequence[str] | None) -> str:
    _check_names(ruleset, keep or ())
    writer = _Writer(ruleset, dialect_named(dialect))
    outputs = writer.outputs()
    kept = None if keep is None else {c: unused_name(c, [*outputs, *keep]) if c in outputs else c for c in keep}
    query = writer.stages.query(outputs, _table_parts(table), kept)
    return f"-- {description(ruleset)}\n-- For {writer.dialect.title}.\n{query}"


def _table_parts(table: str) -> list[str]:
    """Full stops part a schema from its table, except inside quotes.

    >>> _table_parts('bank."loans.2026"')
    ['bank', 'loans.2026']
    """
    parts = list(_PART_OF_TABLE_NAME.finditer(table))
    if not table or ".".join(part[0] for part in parts) != table or re.search(r"[\x00\ud800-\udfff]", table):
        raise InputError(f"SQL cannot read from a table named {table!r}.")
    return [part[1].replace('""', '"') if part[1] else part[2] or part[3] or part[4] for part in parts]


def _check_names(ruleset: RuleSet, keep: Iterable[str]) -> None:
    refuse_characters(ruleset, r"\x00", "SQL")
    if "" in (*ruleset.columns, *keep):
        raise InputError("SQL cannot refer to a column that has no name.")
    seen: dict[bytes, str] = {}
    for column in ruleset.columns:
        # SQLite and DuckDB fold ASCII letters only, as `bytes.lower` does.
        if (other := seen.setdefault(column.encode().lower(), column)) != column:
            raise InputError(f'SQL cannot tell the columns "{other}" and "{column}" apart: it ignores letter case.')


class _Writer:
    def __init__(self, ruleset: RuleSet, dialect: Dialect) -> None:
        self.ruleset, self.dialect, self.stages = ruleset, dialect, Stages(dialect)
        self.readings = column_readings(ruleset)
        self.cells = read_cells(self.stages, self.readings)

    def outputs(self) -> dict[str, str]:
        plan, kind = self.ruleset.way.procedure(), label_type(self.ruleset)
        for name, formula in plan.quantities.items():
            self.stages.add(name, self.formula(formula))
        numbers = [clause.number for clause in plan.clauses]
        # One rule can end several clauses. If none does, its number names its clause.
        ids = numbers if len(set(numbers)) == len(numbers) else list(range(1, len(numbers) + 1))
        tests = [_chain([*map(self.test, clause.guards)], "\n      AND ") for clause in plan.clauses[:-1]]
        self.stages.add("clause", _case(zip(tests, map(str, ids), strict=False), str(ids[-1])))

        prediction = self.by_clause({at: self.label(c.label, kind) for at, c in zip(ids, plan.clauses, strict=True)})
        if plan.answers:
            prediction = f"CASE WHEN {self.test(plan.answers)} THEN {prediction} END"
        return {"prediction": prediction, "rule": self.by_clause(dict(zip(ids, map(str, numbers), strict=True)))}

    def by_clause(self, results: Mapping[int, str]) -> str:
        clauses = defaultdict(list)
        for clause, result in results.items():
            clauses[result].append(str(clause))
        *others, last = clauses
        return _case(((f"{self.stages.use('clause')} IN ({', '.join(clauses[r])})", r) for r in others), last)

    def label(self, label: Label, kind: type) -> str:
        if kind is bool:
            # SQLite would read TRUE as a column, if the table had one of that name.
            return self.dialect.spell("boolean", x=str(int(label)))
        if kind is float:
            return self.dialect.double(float(label))
        return str(label) if kind is int else self.dialect.text(as_text(label))

    def formula(self, formula: Formula) -> str:
        if isinstance(formula, str | CellNumber):
            return self.stages.use(formula if isinstance(formula, str) else self.cells[formula.column])
        if isinstance(formula, IfElse):
            met, unmet = self.formula(formula.met), self.formula(formula.unmet)
            return f"CASE WHEN {self.test(formula.premise)} THEN {met} ELSE {unmet} END"
        if not isinstance(formula, Operation):
            return self.dialect.double(formula)
        operands = [self.formula(operand) for operand in formula.operands]
        if formula.operator in ("sum", "product"):
            plus = "\n    + " if len(operands) > 2 else " + "
            return f"({_chain(operands, plus if formula.operator == 'sum' else ' * ')})"
        sign = ">=" if formula.operator == "max" else "<="
        wins = (" AND ".join(f"{first} {sign} {o}" for o in operands[at + 1 :]) for at, first in enumerate(operands))
        return _case(zip(wins, operands[:-1], strict=False), operands[-1])

    def test(self, test: Guard) -> str:
        if isinstance(test, AtLeast):
            return f"{self.formula(test.left)} >= {self.formula(test.right)}"
        if isinstance(test, AllOf | AnyOf):
            deep = _depth(test) > _DEEPEST_IN_READING_ORDER
            parts = sorted(test.parts, key=_depth, reverse=True) if deep else test.parts
            return f"({_chain([*map(self.test, parts)], ' AND ' if isinstance(test, AllOf) else ' OR ')})"
        cell = self.stages.use(self.cells[test.column])
        if isinstance(test, Missing):
            return f"{cell} IS {'NOT ' * test.negated}NULL"
        if isinstance(test, Threshold):
            met = f"{cell} {test.op} {self.dialect.number(test.value)}"
        else:
            met = self.membership(test, cell)
        return f"({met} OR {cell} IS NULL)" if test.or_missing else met

    def membership(self, condition: OneOf, cell: str) -> str:
        if self.readings[condition.column].numeric:
            values = ", ".join(map(self.dialect.number, numbers_among(condition.values)))
        else:
            values = self.dialect.texts(map(category, condition.values))
        if not values:
            return f"{cell} IS NOT NULL" if condition.negated else "1 = 0"
        return f"{cell} {'NOT ' * condition.negated}IN ({values})"


def _case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    whens = "".join(f"\n    WHEN {test} THEN {result}" for test, result in branches)
    return f"CASE{whens}\n    ELSE {otherwise} END" if whens else otherwise


def _chain(terms: list[str], joint: str) -> str:
    while len(terms) > _LONGEST_CHAIN:
        terms = [f"({joint.join(terms[at : at + _LONGEST_CHAIN])})" for at in range(0, len(terms), _LONGEST_CHAIN)]
    return joint.join(terms)


def _depth(test: Guard) -> int:
    return 1 + max(map(_depth, test.parts)) if isinstance(test, AllOf | AnyOf) else 0
