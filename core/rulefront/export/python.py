"""A rule set as a Python module that needs only the standard library. The user's text enters through `repr` alone."""

import math
from collections.abc import Iterable

from rulefront.data.labels import Label, plain
from rulefront.export.contents import column_uses, description
from rulefront.rules.conditions import AllOf, AnyOf, Missing, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Formula, Guard, IfElse, Operation
from rulefront.rules.ruleset import RuleSet

_LINE_LENGTH = 100

_HEAD = '''"""{description}

A row is a mapping from column names to values. None, NaN and the infinities are missing values.
"""

import math
import numbers

COLUMNS = {columns}


def predict(row):
    """The class of a row."""
    return predict_with_rule(row)[0]


def predict_with_rule(row):
    """The class of a row, and the number of the rule that decides it, from 1; 0 is a tree's fallback."""
    row = {{name: clean(row[name]) for name in COLUMNS}}
'''

_CLEAN = '''

def clean(cell):
    """A cell as text, a Boolean or a float, or None if it is missing."""
    if type(cell).__module__ == "numpy":
        cell = cell.item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, (str, bool)):
        return cell
    if isinstance(cell, numbers.Number):
        return float(cell) if math.isfinite(cell) else None
    return str(cell)
'''

_NUMBER = '''

def number(cell):
    """A missing value becomes NaN, which fails every comparison. Text that is no number is an error."""
    if isinstance(cell, bool):
        raise ValueError("A rule compares a Boolean with a number.")
    return math.nan if cell is None else float(cell)
'''

_ONE_OF = '''

def one_of(cell, values):
    """Text must match exactly. A number or a Boolean matches any value that spells it."""
    if isinstance(cell, bool):
        return any(value.capitalize() == str(cell) for value in values)
    if isinstance(cell, float):
        return any(spells(value, cell) for value in values)
    return cell in values


def none_of(cell, values):
    """True of a category never seen before, but not of a missing value."""
    return cell is not None and not one_of(cell, values)


def spells(text, cell):
    try:
        return float({"true": 1, "false": 0}.get(text.lower(), text)) == cell
    except ValueError:
        return False
'''


def write_python(ruleset: RuleSet) -> str:
    pieces = [_HEAD.format(description=description(ruleset), columns=f"[{_texts(ruleset.columns)}]")]
    plan = ruleset.way.procedure()
    pieces += [f"    {name} = {_formula(formula)}\n" for name, formula in plan.quantities.items()]
    if plan.answers:
        pieces.append(f"    answers = {_premise(plan.answers)}\n")
    for clause in plan.clauses:
        result = f"return {_label(clause.label)}{' if answers else None' * bool(plan.answers)}, {clause.number}\n"
        # Early returns, since a chain of thousands of `elif` is too deep for the compiler.
        pieces.append(f"    if {_all(clause.guards)}:\n        {result}" if clause.guards else f"    {result}")
    uses = column_uses(ruleset).values()
    pieces += [_CLEAN, _NUMBER * any(use.compared for use in uses), _ONE_OF * any(use.values for use in uses)]
    return "".join(pieces)


def _formula(formula: Formula) -> str:
    if isinstance(formula, CellNumber):
        return f"number(row[{plain(formula.column)!r}])"
    if isinstance(formula, IfElse):
        return f"({_formula(formula.met)} if {_premise(formula.premise)} else {_formula(formula.unmet)})"
    if not isinstance(formula, Operation):
        return formula if isinstance(formula, str) else repr(float(formula))
    operands = [_formula(operand) for operand in formula.operands]
    if formula.operator in ("min", "max"):
        return f"{formula.operator}({', '.join(operands)})"
    line = f"({(' + ' if formula.operator == 'sum' else ' * ').join(operands)})"
    if formula.operator == "product" or len(line) <= _LINE_LENGTH or len(operands) == 2:
        return line
    return "sum([\n" + "".join(f"        {operand},\n" for operand in operands) + "    ])"


def _all(premises: tuple[Guard, ...]) -> str:
    terms = [_premise(premise) for premise in premises]
    line = " and ".join(terms)
    if len(terms) == 1 or len(f"    if {line}:") <= _LINE_LENGTH:
        return line
    return "(\n        " + "\n        and ".join(terms) + "\n    )"


def _premise(premise: Guard) -> str:
    if isinstance(premise, AtLeast):
        return f"{_formula(premise.left)} >= {_formula(premise.right)}"
    if isinstance(premise, AllOf | AnyOf):
        return f"({(' and ' if isinstance(premise, AllOf) else ' or ').join(map(_premise, premise.parts))})"
    cell = f"row[{plain(premise.column)!r}]"
    if isinstance(premise, Missing):
        return f"{cell} is not None" if premise.negated else f"{cell} is None"
    if isinstance(premise, Threshold):
        test = f"number({cell}) {premise.op} {float(premise.value)!r}"
    else:
        test = f"{'none_of' if premise.negated else 'one_of'}({cell}, {{{_texts(sorted(premise.values))}}})"
    return f"({test} or {cell} is None)" if premise.or_missing else test


def _texts(texts: Iterable[str]) -> str:
    return ", ".join(repr(plain(text)) for text in texts)


def _label(label: Label) -> str:
    return f"float('{label}')" if isinstance(label, float) and not math.isfinite(label) else repr(plain(label))
