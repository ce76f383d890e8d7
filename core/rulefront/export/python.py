"""A rule set as a Python module that needs only the standard library. The user's text enters through `repr` alone."""

import inspect
import math
from collections.abc import Iterator, Mapping, Sequence

from rulefront.data.labels import Label, plain
from rulefront.export import python_cells
from rulefront.export.columns import Amounts, Reading, column_readings
from rulefront.export.contents import description, numbers_among
from rulefront.rules.coding import spelled_out
from rulefront.rules.conditions import AllOf, AnyOf, Missing, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Formula, Guard, IfElse, Operation, Procedure
from rulefront.rules.deciding.reasons import JOINT, MOST_REASONS, NO_REASON, UNDECIDED, Slot
from rulefront.rules.ruleset import RuleSet

_LINE_LENGTH = 100
_SIGNS = {"sum": " + ", "product": " * ", "quotient": " / "}

_HEAD = '''"""{description}

A row is a mapping from column names to values: numbers, or text as a file has it.
"""
{imports}

COLUMNS = {columns!r}


'''

_FOR_CLASSES = '''def predict(row):
    """The class of a row, or None if the set leaves it undecided."""
    return apply_rules(read_row(row))[0]


def predict_with_rule(row):
    """The class of a row, and the number of the rule that decides it, from 1; 0 is a tree's fallback."""
    return apply_rules(read_row(row))[:2]


def decide(row):
    """A row's prediction and rule, the probability of that class, and the reasons for it, strongest first."""
    row = read_row(row)
    prediction, rule, probability, reasons = apply_rules(row)
    if prediction is None:
        probability, said = None, {undecided!r}
    else:
        said = {joint!r}.join([reason for reason in reasons(row) if reason][:{most}]) or {no_reason!r}
    return {{"prediction": prediction, "rule": rule, "probability": probability, "reasons": said}}


def apply_rules(row):
'''

_FOR_AMOUNTS = '''def predict(row):
    """The amount of a row."""
    return apply_rules(read_row(row))[0]


def predict_with_rule(row):
    """The amount of a row, and the number of the rule that decides it, from 1; 0 is a tree's fallback."""
    return apply_rules(read_row(row))[:2]


def decide(row):
    """A row's amount and rule, the low and high end of its range, and the reasons for it, strongest first."""
    row = read_row(row)
    prediction, rule, low, high, reasons = apply_rules(row)
    said = {joint!r}.join([reason for reason in reasons(row) if reason][:{most}]) or {no_reason!r}
    return {{"prediction": prediction, "rule": rule, "low": low, "high": high, "reasons": said}}


def apply_rules(row):
'''

_HELPERS = '''

def first(*reasons):
    """Of several ways to make one point, the first that is true."""
    return next((text for holds, text in reasons if holds), None)


def read_row(row):
    return {name: read(cell_of(row, name)) for name, read in READERS.items()}


'''


def write_python(ruleset: RuleSet) -> str:
    readings, plan = column_readings(ruleset), ruleset.way.explained_procedure()
    imports, cell_readers = inspect.getsource(python_cells).split("\n", 1)[1].split("\n\nINVISIBLE", 1)
    head = (_HEAD + (_FOR_AMOUNTS if plan.gives_amounts else _FOR_CLASSES)).format(
        description=description(ruleset),
        imports=imports,
        columns=[*map(plain, ruleset.columns)],
        undecided=UNDECIDED,
        joint=JOINT,
        most=MOST_REASONS,
        no_reason=NO_REASON,
    )
    body = "".join(_ModuleWriter(readings).functions(plan))
    readers = "".join(f"    {plain(column)!r}: {_reader(reading)},\n" for column, reading in readings.items())
    return f"{head}{body}{_HELPERS}INVISIBLE{cell_readers}\n\nREADERS = {{\n{readers}}}\n"


def _reader(reading: Reading) -> str:
    if isinstance(reading, Amounts):
        strays = list(reading.profile.notation.stray_units)
        missing = list(reading.profile.notation.missing)
        return f"amounts{(reading.decimal, reading.names, reading.powers, strays, reading.has_name, missing)!r}"
    gaps = dict.fromkeys(numbers_among([text for text, value in reading.listed.items() if value is None]))
    tables: list[Mapping] = [reading.listed, reading.by_likeness, gaps | reading.by_number]
    plainly = ({plain(key): value and plain(value) for key, value in table.items()} for table in tables)
    arguments = "".join(f"        {table!r},\n" for table in plainly)
    return f"categories(\n{arguments}        codes={bool(reading.gaps_in_any_case)},\n    )"


class _ModuleWriter:
    def __init__(self, readings: Mapping[str, Reading]) -> None:
        self.numeric = {column for column, reading in readings.items() if isinstance(reading, Amounts)}

    def functions(self, plan: Procedure) -> Iterator[str]:
        for name, formula in plan.quantities.items():
            yield f"    {name} = {self.formula(formula)}\n"
        if plan.answers:
            yield f"    answers = {self.test(plan.answers)}\n"
        for clause in plan.clauses:
            if clause.amounts:
                answer, *beside = map(self.formula, clause.amounts)
            else:
                answer = _label(clause.label) + " if answers else None" * bool(plan.answers)
                beside = [self.formula(clause.probability)]
            result = f"return {answer}, {clause.number}, {', '.join(beside)}, reasons_{clause.reasons + 1}"
            # Early returns, since a chain of thousands of `elif` is too deep for the compiler.
            yield f"    if {self.all_of(clause.guards)}:\n        {result}\n" if clause.guards else f"    {result}\n"
        for number, slots in enumerate(plan.reasons, start=1):
            lines = [f"    yield {self.slot(slot)}\n" for slot in slots if slot] or ["    return ()\n"]
            yield f"\n\ndef reasons_{number}(row):\n{''.join(lines)}"

    def slot(self, slot: Slot) -> str:
        if not slot[0].guards:
            return repr(slot[0].text)
        pairs = (f"        ({' and '.join(map(self.test, r.guards)) or True}, {r.text!r}),\n" for r in slot)
        return f"first(\n{''.join(pairs)}    )"

    def formula(self, formula: Formula) -> str:
        if isinstance(formula, CellNumber):
            return f"row[{plain(formula.column)!r}]"
        if isinstance(formula, IfElse):
            return f"({self.formula(formula.met)} if {self.test(formula.premise)} else {self.formula(formula.unmet)})"
        if not isinstance(formula, Operation):
            return formula if isinstance(formula, str) else repr(float(formula))
        operands = [self.formula(operand) for operand in formula.operands]
        if formula.operator not in _SIGNS:
            return f"{'math.' * (formula.operator == 'exp')}{formula.operator}({', '.join(operands)})"
        line = f"({_SIGNS[formula.operator].join(operands)})"
        if formula.operator != "sum" or len(line) <= _LINE_LENGTH or len(operands) == 2:
            return line
        return "sum([\n" + "".join(f"        {operand},\n" for operand in operands) + "    ])"

    def all_of(self, tests: Sequence[Guard]) -> str:
        terms = [self.test(test) for test in tests]
        line = " and ".join(terms)
        if len(terms) == 1 or len(f"    if {line}:") <= _LINE_LENGTH:
            return line
        return "(\n        " + "\n        and ".join(terms) + "\n    )"

    def test(self, test: Guard) -> str:
        if isinstance(test, AtLeast):
            return f"{self.formula(test.left)} >= {self.formula(test.right)}"
        if isinstance(test, AllOf | AnyOf):
            return f"({(' and ' if isinstance(test, AllOf) else ' or ').join(map(self.test, test.parts))})"
        if isinstance(test, Threshold) and test.codes:
            return self.test(spelled_out(test))
        cell, numeric = f"row[{plain(test.column)!r}]", test.column in self.numeric
        missing = f"math.isnan({cell})" if numeric else f"{cell} is None"
        present = f"not {missing}" if numeric else f"{cell} is not None"
        if isinstance(test, Missing):
            return present if test.negated else missing
        if isinstance(test, Threshold):
            met = f"{cell} {test.op} {float(test.value)!r}"
        else:
            values = numbers_among(test.values) if numeric else sorted(map(str, test.values))
            met = f"{cell} {'not ' * test.negated}in {{{', '.join(map(repr, values))}}}"
            if test.negated:
                # A missing value is in no set.
                return met if test.or_missing else f"({met} and {present})"
        return f"({met} or {missing})" if test.or_missing else met


def _label(label: Label) -> str:
    return f"float('{label}')" if isinstance(label, float) and not math.isfinite(label) else repr(plain(label))
