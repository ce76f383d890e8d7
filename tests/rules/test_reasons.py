"""What a person reads as the reasons of a decision, and that the explained procedure gives the same."""

import math
from functools import reduce
from operator import mul, truediv

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet
from rulefront.data.features import Features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import numbers_of
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, IfElse, Operation
from rulefront.rules.deciding.reasons import JOINT, MOST_REASONS, NO_REASON, UNDECIDED
from tests.rules.test_ways import EXAMPLES
from tests.tables import mixed_table

LIST = "IF income > 50 AND debt <= 10 THEN accept ELSE IF home = own THEN accept ELSE IF age < 21 THEN no ELSE no"
CARD = "POINTS FOR good AGAINST bad IF age > 30 THEN ADD 1 IF home = own THEN ADD 3 IF debt > 9 THEN ADD -2 NEEDS 2"
TREE = (
    "IF income <= 50 THEN no IF income > 50 AND debt > 10 AND debt <= 90 THEN no "
    "IF income > 50 AND debt <= 10 THEN accept IF income > 50 AND debt > 90 THEN no"
)
SUM = "SCORE bad AGAINST good IF home = rent THEN ADD 1 PER debt FROM 0 TO 90 MISSING 10 ADD 0.05 ALWAYS ADD -1"
OPERATIONS = {
    "sum": sum,
    "product": lambda parts: reduce(mul, parts),
    "min": min,
    "max": max,
    "exp": lambda parts: math.exp(*parts),
    "quotient": lambda parts: truediv(*parts),
}


def grounds_of(rules, X):
    rows = RowSets(Features.of(X))
    return rules.way.grounds(rows, rules.decide(rows))


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        (LIST, {}, "home is not own; debt is above 10"),
        (LIST, {"income": None}, "home is not own; income is missing; debt is above 10"),
        (LIST, {"age": 19}, "age is below 21; home is not own; debt is above 10"),
        (LIST, {"home": "own"}, "home is own"),
        (TREE, {}, "debt is above 10 and at most 90"),
        (TREE, {"debt": None}, "no rule covers this case; debt is missing"),
        (CARD, {}, "debt is above 9 (-2 points); home is not own (0 points instead of +3)"),
        (CARD, {"home": "own"}, "home is own (+3 points); age is above 30 (+1 point)"),
        (SUM, {"debt": 80}, "debt is above 10; home is rent"),
        (SUM, {"debt": 15}, "home is rent; debt is above 10"),
        (
            "IF (debt > 5 OR MISSING) AND home NOT IN {own, free} THEN a ELSE b",
            {},
            "debt is above 5; home is neither free nor own",
        ),
        ("IF (age > 90 AND debt > 5) OR income > 50 THEN a ELSE b", {}, "income is above 50"),
        ('IF home != "no home" THEN a ELSE b', {}, 'home is not "no home"'),
        ("ELSE b", {}, NO_REASON),
    ],
)
def test_the_reasons_of_an_applicant(text, changes, expected):
    row = pd.DataFrame([{"income": 60, "debt": 20, "home": "rent", "age": 40} | changes])
    assert grounds_of(RuleSet.from_text(text), row).reasons.tolist() == [expected]


def follow(plan, rows, row):
    """The procedure, one row at a time, as its docstrings have it."""
    known = {}

    def holds(guard):
        return value(guard.left) >= value(guard.right) if isinstance(guard, AtLeast) else rows.meeting(guard) >> row & 1

    def value(formula):
        if isinstance(formula, Operation):
            return OPERATIONS[formula.operator](list(map(value, formula.operands)))
        if isinstance(formula, IfElse):
            return value(formula.met if holds(formula.premise) else formula.unmet)
        if isinstance(formula, CellNumber):
            return numbers_of(rows.features, formula.column)[row]
        return known[formula] if isinstance(formula, str) else formula

    for name, formula in plan.quantities.items():
        known[name] = value(formula)
    if plan.answers and not holds(plan.answers):
        return math.nan, UNDECIDED
    clause = next(clause for clause in plan.clauses if all(map(holds, clause.guards)))
    texts = (next((r.text for r in slot if all(map(holds, r.guards))), None) for slot in plan.reasons[clause.reasons])
    return value(clause.probability), JOINT.join([*filter(None, texts)][:MOST_REASONS]) or NO_REASON


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_way_gives_grounds_and_its_procedure_the_same(name):
    rules, X = RuleSet.from_text(EXAMPLES[name]), mixed_table(gaps=0.2)[0][:120]
    grounds, plan, rows = grounds_of(rules, X), rules.way.explained_procedure(), RowSets(Features.of(X))
    probabilities, reasons = zip(*(follow(plan, rows, row) for row in range(len(X))), strict=True)
    assert grounds.reasons.tolist() == list(reasons) and len(set(reasons)) > 2
    assert len(grounds_of(rules, X[:0]).reasons) == 0
    if rules.task == "regression":
        assert np.isnan(grounds.probability).all()
        return
    assert np.allclose(grounds.probability, probabilities, rtol=0, atol=1e-9, equal_nan=True)
    for label, shares, probability in zip(rules.predict(X), rules.predict_proba(X), grounds.probability, strict=True):
        assert math.isnan(probability) if label is None else probability == shares[rules.classes.index(label)]
