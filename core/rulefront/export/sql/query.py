"""A rule set as one query: read the cells, work out the quantities, and take the first clause that applies.

A test of a NULL cell may come out NULL. That is as good as false here, since AND, OR and WHEN are all that read it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from rulefront.data.labels import Label, as_text
from rulefront.errors import InputError
from rulefront.export.columns import Amounts, column_readings, working_name
from rulefront.export.contents import description, label_type, numbers_among, refuse_characters
from rulefront.export.sql.cells import category, read_cell
from rulefront.export.sql.dialects import Dialect, case, chained, dialect_named
from rulefront.export.sql.reasons import Reasons
from rulefront.export.sql.stages import Stages
from rulefront.rules.coding import spelled_out
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Clause, Formula, Guard, IfElse, Operation
from rulefront.rules.deciding.reasons import UNDECIDED
from rulefront.rules.ruleset import RuleSet

# Deeper tests get a working column: parsers overflow on brackets, and reasons repeat the inner tests many times.
_DEEPEST_IN_PLACE = 3
_PART_OF_TABLE_NAME = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^]]+)]|([^.]+)')


def write_sql(ruleset: RuleSet, table: str, dialect: str | None, keep: Sequence[str] | None) -> str:
    _check_names(ruleset, keep or ())
    writer = _QueryWriter(ruleset, dialect_named(dialect))
    outputs = writer.outputs()
    kept = None if keep is None else {c: f"input_{c}" if c.lower() in outputs else c for c in keep}
    query = writer.stages.query(outputs, _table_parts(table), kept)
    guide = 'The first stages read the cells, and the rules are in the working column "clause".'
    return f"-- {description(ruleset)}\n-- For {writer.dialect.title}. {guide}\n{query}"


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


class _QueryWriter:
    def __init__(self, ruleset: RuleSet, dialect: Dialect) -> None:
        self.ruleset, self.dialect, self.stages = ruleset, dialect, Stages(dialect)
        self.nested: dict[AllOf | AnyOf, str] = {}
        self.readings = column_readings(ruleset)
        self.cells = {
            column: read_cell(self.stages, working_name(position, column), column, reading)
            for position, (column, reading) in enumerate(self.readings.items(), start=1)
        }

    def outputs(self) -> dict[str, str]:
        plan, kind, stages = self.ruleset.way.explained_procedure(), label_type(self.ruleset), self.stages
        for name, formula in plan.quantities.items():
            stages.add(name, self.formula(formula))
        numbers = [clause.number for clause in plan.clauses]
        # One rule can end several clauses. If none does, its number names its clause.
        ids = numbers if len(set(numbers)) == len(numbers) else range(1, len(numbers) + 1)
        clauses = dict(zip(map(str, ids), plan.clauses, strict=True))
        *guarded, last = clauses
        stages.add("clause", case([(self.all_of(clauses[at].guards), at) for at in guarded], last))

        def by_clause(result: Callable[[Clause], str]) -> str:
            giving = defaultdict(list)
            for at, clause in clauses.items():
                giving[result(clause)].append(at)
            *others, otherwise = giving
            return case([(f"{stages.use('clause')} IN ({', '.join(giving[r])})", r) for r in others], otherwise)

        reasons = Reasons(plan.reasons, self.dialect)
        marked = [reasons.marked(slots, self.all_of) for slots in plan.reasons]
        said = reasons.shown(stages, stages.add("all_reasons", by_clause(lambda c: marked[c.reasons]), is_text=True))
        rule = by_clause(lambda clause: str(clause.number))

        def amount(at: int) -> str:
            return by_clause(lambda clause: self.formula(clause.amounts[at]))

        if plan.gives_amounts:
            return {"prediction": amount(0), "rule": rule, "low": amount(1), "high": amount(2), "reasons": said}
        outputs = {
            "prediction": by_clause(lambda clause: self.label(clause.label, kind)),
            "rule": rule,
            "probability": by_clause(lambda clause: self.formula(clause.probability)),
            "reasons": said,
        }
        if plan.answers:
            undecided = {"prediction": "NULL", "probability": "NULL", "reasons": self.dialect.text(UNDECIDED)}
            outputs |= {name: case([(self.test(plan.answers), outputs[name])], sql) for name, sql in undecided.items()}
        return outputs

    def all_of(self, tests: Sequence[Guard]) -> str:
        return chained([*map(self.test, tests)], "\n      AND ")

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
        signs = {"sum": "\n    + " if len(operands) > 2 else " + ", "product": " * ", "quotient": " / "}
        if formula.operator in signs:
            return f"({chained(operands, signs[formula.operator])})"
        if formula.operator == "exp":
            return f"EXP({operands[0]})"
        sign = ">=" if formula.operator == "max" else "<="
        wins = (" AND ".join(f"{first} {sign} {o}" for o in operands[at + 1 :]) for at, first in enumerate(operands))
        return case(zip(wins, operands[:-1], strict=False), operands[-1])

    def test(self, test: Guard) -> str:
        if isinstance(test, AtLeast):
            return f"{self.formula(test.left)} >= {self.formula(test.right)}"
        if isinstance(test, AllOf | AnyOf):
            return self.compound(test) if _depth(test) % _DEEPEST_IN_PLACE else f"{self.stages.use(self.met(test))} = 1"
        if isinstance(test, Threshold) and test.codes:
            return self.test(spelled_out(test))
        cell = self.stages.use(self.cells[test.column])
        if isinstance(test, Missing):
            return f"{cell} IS {'NOT ' * test.negated}NULL"
        if isinstance(test, Threshold):
            met = f"{cell} {test.op} {self.dialect.number(test.value)}"
        else:
            met = self.membership(test, cell)
        return f"({met} OR {cell} IS NULL)" if test.or_missing else met

    def compound(self, test: AllOf | AnyOf) -> str:
        return f"({chained([*map(self.test, test.parts)], ' AND ' if isinstance(test, AllOf) else ' OR ')})"

    def met(self, test: AllOf | AnyOf) -> str:
        """A working column that is 1 where the test holds."""
        if test not in self.nested:
            with self.stages.aside():
                holds = case([(self.compound(test), "1")], "0")
                self.nested[test] = self.stages.add(f"met_{len(self.nested) + 1}", holds)
        return self.nested[test]

    def membership(self, condition: OneOf, cell: str) -> str:
        if isinstance(self.readings[condition.column], Amounts):
            values = ", ".join(map(self.dialect.number, numbers_among(condition.values)))
        else:
            values = self.dialect.texts(map(category, condition.values))
        if not values:
            return f"{cell} IS NOT NULL" if condition.negated else "1 = 0"
        return f"{cell} {'NOT ' * condition.negated}IN ({values})"


def _depth(test: Guard) -> int:
    return 1 + max(map(_depth, test.parts)) if isinstance(test, AllOf | AnyOf) else 0
