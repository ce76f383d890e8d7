"""A rule set as one SELECT that runs unchanged in SQLite and DuckDB.

A test of a NULL cell may come out NULL. That is as good as false here, since AND, OR and WHEN are all that read it.
"""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from rulefront.data.labels import Label, as_text
from rulefront.errors import InputError
from rulefront.export.contents import (
    column_uses,
    description,
    label_type,
    numbers_among,
    refuse_characters,
)
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Formula, Guard, IfElse, Operation, Procedure
from rulefront.rules.ruleset import RuleSet

_INFINITY = "9e999"
_BOOLEAN_TEXTS = {"True": ("1", "true"), "False": ("0", "false")}
# SQLite refuses a chain of 1,000 ANDs, and its parser's stack overflows at about 30 brackets opened mid-chain.
_LONGEST_CHAIN = 100
_DEEPEST_IN_READING_ORDER = 8
_MOST_RESULT_COLUMNS = 2000


def write_sql(ruleset: RuleSet, table: str) -> str:
    _check_names(ruleset, table)
    numeric = frozenset(column for column, use in column_uses(ruleset).items() if use.may_be_numeric)
    plan, kind = ruleset.way.procedure(), label_type(ruleset)
    tests = [_chain([_test(test, numeric) for test in clause.guards], "\n      AND ") for clause in plan.clauses[:-1]]
    prediction = _case(tests, [_label(clause.label, kind) for clause in plan.clauses])
    if plan.answers:
        prediction = f"CASE WHEN {_test(plan.answers, numeric)} THEN {prediction} END"
    rule = _case(tests, [str(clause.number) for clause in plan.clauses])
    if stages := _stages(plan, numeric):
        # Inside a subquery, so that the quantities do not become columns of the result.
        common = ",\n  ".join(stages)
        prediction, rule = (f"(WITH {common}\n  SELECT {c} FROM stage_{len(stages)} AS q)" for c in (prediction, rule))
    # Deriving one column from the other would take a subquery, in which a column named "rule" would shadow ours.
    return (
        "SELECT\n"
        f"  -- {description(ruleset)}\n"
        f"  -- NULL is a missing value, and so are NaN and the infinities ({_INFINITY}).\n"
        "  t.*,\n"
        f"  {prediction} AS prediction,\n"
        f"  {rule} AS rule\n"
        f"FROM {_name(table)} AS t\n"
    )


def _check_names(ruleset: RuleSet, table: str) -> None:
    refuse_characters(ruleset, r"\x00", "SQL")
    if not table or re.search(r"[\x00\ud800-\udfff]", table):
        raise InputError(f"SQL cannot read from a table named {table!r}.")
    if "" in ruleset.columns:
        raise InputError("SQL cannot refer to a column that has no name.")
    seen: dict[bytes, str] = {}
    for column in ruleset.columns:
        # Both engines fold ASCII letters only, as `bytes.lower` does.
        if (other := seen.setdefault(column.encode().lower(), column)) != column:
            raise InputError(f'SQL cannot tell the columns "{other}" and "{column}" apart: it ignores letter case.')


def _stages(plan: Procedure, numeric: frozenset[str]) -> list[str]:
    """Common table expressions of one row each. A quantity comes in the first stage after those that it uses."""
    if len(plan.quantities) > _MOST_RESULT_COLUMNS:
        raise InputError(
            f"SQL cannot hold this set: it takes {len(plan.quantities):,} working columns, and SQLite allows "
            f"{_MOST_RESULT_COLUMNS:,}. Export to Python."
        )
    stage_of: dict[str, int] = {}

    def stage_after(formula: Formula) -> int:
        if isinstance(formula, Operation):
            return max(map(stage_after, formula.operands))
        return stage_of[formula] + 1 if isinstance(formula, str) else 1

    columns: dict[int, list[str]] = {}
    for name, formula in plan.quantities.items():
        stage_of[name] = stage_after(formula)
        columns.setdefault(stage_of[name], []).append(f"\n    {_formula(formula, numeric)} AS {_name(name)}")
    # Unless they are materialized, SQLite copies each quantity's formula to every place that uses it.
    return [
        f"stage_{stage} AS MATERIALIZED (SELECT{' q.*,' * (stage > 1)}{','.join(added)}"
        + (f"\n    FROM stage_{stage - 1} AS q)" if stage > 1 else ")")
        for stage, added in sorted(columns.items())
    ]


def _formula(formula: Formula, numeric: frozenset[str]) -> str:
    if isinstance(formula, str):
        return f"q.{_name(formula)}"
    if isinstance(formula, CellNumber):
        return f"CAST(t.{_name(formula.column)} AS DOUBLE)"
    if isinstance(formula, IfElse):
        met, unmet = _formula(formula.met, numeric), _formula(formula.unmet, numeric)
        return f"CASE WHEN {_premise(formula.premise, numeric)} THEN {met} ELSE {unmet} END"
    if not isinstance(formula, Operation):
        return f"CAST({_number(formula)} AS DOUBLE)"
    operands = [_formula(operand, numeric) for operand in formula.operands]
    if formula.operator in ("sum", "product"):
        plus = "\n      + " if len(operands) > 2 else " + "
        return f"({_chain(operands, plus if formula.operator == 'sum' else ' * ')})"
    sign = ">=" if formula.operator == "max" else "<="
    branches = (
        f"WHEN {' AND '.join(f'{first} {sign} {later}' for later in operands[at + 1 :])} THEN {first}"
        for at, first in enumerate(operands[:-1])
    )
    return f"CASE {' '.join(branches)} ELSE {operands[-1]} END"


def _test(test: Guard, numeric: frozenset[str]) -> str:
    if isinstance(test, AtLeast):
        return f"{_formula(test.left, numeric)} >= {_formula(test.right, numeric)}"
    return _premise(test, numeric)


def _case(tests: Sequence[str], results: Sequence[str]) -> str:
    """The last result is for rows that pass no test."""
    if not tests:
        return results[-1]
    branches = "".join(f"    WHEN {test}\n      THEN {result}\n" for test, result in zip(tests, results, strict=False))
    return f"CASE\n{branches}    ELSE {results[-1]}\n  END"


def _chain(terms: list[str], joint: str) -> str:
    while len(terms) > _LONGEST_CHAIN:
        terms = [f"({joint.join(terms[at : at + _LONGEST_CHAIN])})" for at in range(0, len(terms), _LONGEST_CHAIN)]
    return joint.join(terms)


def _depth(premise: Premise) -> int:
    return 1 + max(map(_depth, premise.parts)) if isinstance(premise, AllOf | AnyOf) else 0


def _premise(premise: Premise, numeric: frozenset[str]) -> str:
    """`numeric` names the columns that may hold numbers, and so infinities."""
    if isinstance(premise, AllOf | AnyOf):
        deep = _depth(premise) > _DEEPEST_IN_READING_ORDER
        parts = sorted(premise.parts, key=_depth, reverse=True) if deep else premise.parts
        joint = " AND " if isinstance(premise, AllOf) else " OR "
        return f"({_chain([_premise(part, numeric) for part in parts], joint)})"
    # Unqualified, a quoted name that the table lacks would be a string to SQLite, and no error.
    cell = f"t.{_name(premise.column)}"
    if isinstance(premise, Threshold):
        return _threshold(premise, cell)
    missing = f"{cell} IS NULL"
    if premise.column in numeric:
        missing = (
            f"({missing} OR (typeof({cell}) IN ('real', 'DOUBLE', 'FLOAT') "
            f"AND abs(CAST({cell} AS DOUBLE)) >= {_INFINITY}))"
        )
    if isinstance(premise, Missing):
        return f"NOT {missing}" if premise.negated else missing
    test = f"NOT {_listed(premise, cell)}" if premise.negated else _listed(premise, cell)
    if premise.or_missing:
        return f"({test} OR {missing})"
    return f"({test} AND NOT {missing})" if premise.negated and premise.column in numeric else test


def _threshold(condition: Threshold, cell: str) -> str:
    """The cast makes integers, decimals and digits in text compare as float64. DuckDB sorts NaN above infinity."""
    number = f"CAST({cell} AS DOUBLE)"
    test = f"{number} {condition.op} {_number(condition.value)}"
    below = condition.op in ("<", "<=")
    if condition.or_missing:
        far_end = f">= {_INFINITY}" if below else f"<= -{_INFINITY}"
        return f"({test} OR {cell} IS NULL OR {number} {far_end})"
    near_end = f"> -{_INFINITY}" if below else f"< {_INFINITY}"
    return f"({test} AND {number} {near_end})"


def _listed(condition: OneOf, cell: str) -> str:
    """Whether the cell is one of the values, be it text, a number or a Boolean. NULL if the cell is."""
    text = f"CAST({cell} AS TEXT)"
    test = f"{text} IN ({', '.join(map(_text, sorted(condition.values)))})"
    if numbers := numbers_among(condition.values):
        test = (
            f"CASE WHEN substr(typeof({cell}), 1, 4) IN ('text', 'VARC', 'ENUM', 'BOOL') THEN {test} "
            f"ELSE CAST({cell} AS DOUBLE) IN ({', '.join(map(_number, numbers))}) END"
        )
    # SQLite keeps Booleans as the integers 1 and 0.
    if booleans := {spelling for value in condition.values for spelling in _BOOLEAN_TEXTS.get(value.capitalize(), ())}:
        spellings = ", ".join(map(_text, sorted(booleans)))
        return f"({test} OR (typeof({cell}) IN ('integer', 'BOOLEAN') AND {text} IN ({spellings})))"
    return test


def _number(value: float) -> str:
    """An expression that both engines read as exactly this float64.

    Neither rounds every decimal literal correctly, so one that is long, extreme or nearly half-way
    between two floats is written as a whole number scaled by powers of two.
    """
    literal = as_text(float(value))
    error = abs(Fraction(literal) - Fraction(value)) / Fraction(math.ulp(value))
    short = len(literal.lstrip("-0.").replace(".", "")) <= 15 and (value == 0 or 1e-7 <= abs(value) < 1e15)
    if short and error < 0.499:
        return literal
    fraction, exponent = math.frexp(value)
    steps, rest = divmod(abs(exponent - 53), 62)
    scaling = "".join(f" {'*' if exponent > 53 else '/'} {2**power}" for power in (*[62] * steps, rest) if power)
    return f"/* {literal} */ (CAST({int(fraction * 2**53)} AS DOUBLE){scaling})"


def _label(label: Label, kind: type) -> str:
    if kind is bool:
        # SQLite would read TRUE as a column, if the table had one of that name.
        return f"CAST({int(label)} AS BOOLEAN)"
    if kind is float:
        return f"CAST({_number(float(label))} AS DOUBLE)"
    return str(label) if kind is int else _text(as_text(label))


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
