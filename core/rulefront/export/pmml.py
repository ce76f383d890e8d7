"""A rule set as PMML 4.4: a TreeModel of one level, whose first true node decides and is named by its rule number.

A RuleSetModel would be the closer fit, but pypmml does not report which of its rules fired. A predicate on a
missing value is unknown, which a node treats as false, as the rules do. Totals, shares and distances are
derived fields, which the nodes test.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulefront import __version__
from rulefront.data.labels import Label, as_text
from rulefront.export.contents import (
    ColumnUse,
    column_uses,
    description,
    label_type,
    numbers_among,
    refuse_characters,
    unused_name,
)
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Formula, Guard, IfElse, Operation
from rulefront.rules.ruleset import RuleSet

_OPERATORS = {"<=": "lessOrEqual", "<": "lessThan", ">=": "greaterOrEqual", ">": "greaterThan"}
_DATA_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "double"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# What a scorer makes of a float that is not finite, when it is given one for a text field.
_GAPS_AS_TEXT = ("NaN", "Infinity", "-Infinity")


def write_pmml(ruleset: RuleSet) -> str:
    refuse_characters(ruleset, _NOT_IN_XML, "PMML")
    uses = column_uses(ruleset)
    kind = label_type(ruleset)
    target, prediction, rule_number = (unused_name(name, uses) for name in ("class", "prediction", "rule"))
    class_type = {"optype": "categorical", "dataType": _DATA_TYPES.get(kind, "string")}

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=description(ruleset))
    SubElement(header, "Application", name="Rulefront", version=__version__)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(uses) + 1))
    dictionary.extend([_field(column, use) for column, use in uses.items()])
    classes = SubElement(dictionary, "DataField", {"name": target, **class_type})
    for label in dict.fromkeys(_label(label, kind) for label in ruleset.classes):
        SubElement(classes, "Value", value=label)

    model = SubElement(root, "TreeModel", functionName="classification", missingValueStrategy="none")
    schema = SubElement(model, "MiningSchema")
    for column in uses:
        SubElement(schema, "MiningField", name=column, invalidValueTreatment="asMissing")
    SubElement(schema, "MiningField", name=target, usageType="target")
    output = SubElement(model, "Output")
    SubElement(output, "OutputField", {"name": prediction, **class_type}, feature="predictedValue")
    SubElement(output, "OutputField", name=rule_number, optype="categorical", dataType="integer", feature="entityId")

    model.extend(_ModelBody(ruleset, uses).elements())
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


class _ModelBody:
    """The derived fields and the nodes of a set's procedure."""

    def __init__(self, ruleset: RuleSet, uses: Mapping[str, ColumnUse]) -> None:
        self.plan, self.kind, self.uses = ruleset.way.procedure(), label_type(ruleset), uses
        self.derived = Element("LocalTransformations")
        self.compared: dict[AtLeast, str] = {}

    def elements(self) -> list[Element]:
        for name, formula in self.plan.quantities.items():
            self.derive(name, formula)
        top, times_used = Element("Node", id="root"), Counter[int]()
        SubElement(top, "True")
        answers = self.plan.answers
        for clause in self.plan.clauses:
            score = {"score": _label(clause.label, self.kind)}
            # A node without a score abstains.
            nodes = [((*clause.guards, answers), score), (clause.guards, {})] if answers else [(clause.guards, score)]
            for tests, outcome in nodes:
                # Ids must differ, yet one rule can end several clauses: leading zeros keep its number.
                node = SubElement(top, "Node", {"id": "0" * times_used[clause.number] + str(clause.number), **outcome})
                times_used[clause.number] += 1
                node.append(_joined("and", [*map(self.test, tests)]) if tests else Element("True"))
        return [self.derived, top] if len(self.derived) else [top]

    def derive(self, name: str, formula: Formula) -> str:
        name = unused_name(name, self.uses)
        field = SubElement(self.derived, "DerivedField", name=name, optype="continuous", dataType="double")
        field.append(self.expression(formula))
        return name

    def test(self, test: Guard) -> Element:
        if not isinstance(test, AtLeast):
            return _predicate(test, self.uses)
        if test not in self.compared:
            lead = Operation("sum", (test.left, Operation("product", (-1.0, test.right))))
            self.compared[test] = self.derive(f"lead_{len(self.compared) + 1}", lead)
        return _simple(self.compared[test], "greaterOrEqual", value="0")

    def expression(self, formula: Formula) -> Element:
        if isinstance(formula, str | CellNumber):
            return Element(
                "FieldRef", field=formula.column if isinstance(formula, CellNumber) else unused_name(formula, self.uses)
            )
        if isinstance(formula, IfElse):
            holds = _truth(formula.premise, self.uses)
            return _apply("if", holds, self.expression(formula.met), self.expression(formula.unmet))
        if isinstance(formula, Operation):
            return _apply(formula.operator, *map(self.expression, formula.operands))
        return _constant(formula)


def _truth(premise: Premise, uses: Mapping[str, ColumnUse]) -> Element:
    """A premise as an expression that is true or false, and never unknown."""
    if isinstance(premise, AllOf | AnyOf):
        return _apply("and" if isinstance(premise, AllOf) else "or", *(_truth(part, uses) for part in premise.parts))
    cell = Element("FieldRef", field=premise.column)
    if isinstance(premise, Missing):
        return _apply("isNotMissing" if premise.negated else "isMissing", cell)
    if isinstance(premise, Threshold):
        test = _apply(_OPERATORS[premise.op], cell, _constant(premise.value))
    else:
        # pypmml misreads a Constant with an escaped character, but not an attribute.
        values = _values(premise, uses[premise.column])
        hits = _apply("sum", _constant(0), *(Element("NormDiscrete", field=premise.column, value=v) for v in values))
        test = _apply("equal" if premise.negated else "greaterThan", hits, _constant(0))
    return _apply("if", _truth(Missing(premise.column), uses), _constant(premise.or_missing), test)


def _apply(function: str, *arguments: Element) -> Element:
    applied = Element("Apply", function=function)
    applied.extend(arguments)
    return applied


def _constant(value: float | bool) -> Element:
    constant = Element("Constant", dataType="boolean" if isinstance(value, bool) else "double")
    constant.text = str(value).lower() if isinstance(value, bool) else repr(float(value))
    return constant


def _label(label: Label, kind: type) -> str:
    return str(label).lower() if kind is bool else as_text(label)


def _field(column: str, use: ColumnUse) -> Element:
    if use.compared:
        field = Element("DataField", name=column, optype="continuous", dataType="double")
        # The infinities fall outside, and so count as missing.
        largest = repr(sys.float_info.max)
        SubElement(field, "Interval", closure="closedClosed", leftMargin=f"-{largest}", rightMargin=largest)
        return field
    # No valid values are listed, so that an unseen category is valid too.
    field = Element("DataField", name=column, optype="categorical", dataType="string")
    for gap in _GAPS_AS_TEXT if use.may_be_numeric else _GAPS_AS_TEXT[:1]:
        if gap not in use.values:
            SubElement(field, "Value", value=gap, property="missing")
    return field


def _predicate(premise: Premise, uses: Mapping[str, ColumnUse]) -> Element:
    if isinstance(premise, AllOf | AnyOf):
        return _joined("and" if isinstance(premise, AllOf) else "or", [_predicate(p, uses) for p in premise.parts])
    if isinstance(premise, Missing):
        return _simple(premise.column, "isNotMissing" if premise.negated else "isMissing")
    if isinstance(premise, Threshold):
        test = _simple(premise.column, _OPERATORS[premise.op], value=repr(float(premise.value)))
    else:
        test = _membership(premise, uses[premise.column])
    return _joined("or", [test, _simple(premise.column, "isMissing")]) if premise.or_missing else test


def _membership(condition: OneOf, use: ColumnUse) -> Element:
    column, negated = condition.column, condition.negated
    values = _values(condition, use)
    if not values:
        return _simple(column, "isNotMissing") if negated else Element("False")
    # Scorers disagree on escapes inside an array, so a value that would need one is tested on its own.
    arrayed = [value for value in values if value.isprintable() and not {'"', "\\"} & set(value)]
    tests = [_array(condition, arrayed, use)] if len(arrayed) > 1 else []
    alone = sorted(set(values) - set(arrayed)) if tests else values
    tests += [_simple(column, "notEqual" if negated else "equal", value=value) for value in alone]
    return _joined("and" if negated else "or", tests)


def _values(condition: OneOf, use: ColumnUse) -> list[str]:
    return [*map(repr, numbers_among(condition.values))] if use.compared else _spellings(condition.values, use)


def _spellings(values: Iterable[str], use: ColumnUse) -> list[str]:
    """The values, and where all the column's are Booleans or whole numbers, the text that a scorer turns those into."""
    listed = sorted(values)
    if use.only_booleans:
        return sorted({spelling for value in listed for spelling in (value.capitalize(), value.lower(), value)})
    return [*listed, *(f"{value}.0" for value in listed)] if use.only_integers else listed


def _array(condition: OneOf, values: Sequence[str], use: ColumnUse) -> Element:
    operator = "isNotIn" if condition.negated else "isIn"
    test = Element("SimpleSetPredicate", field=condition.column, booleanOperator=operator)
    array = SubElement(test, "Array", n=str(len(values)), type="real" if use.compared else "string")
    array.text = " ".join(value if use.compared else f'"{value}"' for value in values)
    return test


def _simple(column: str, operator: str, **value: str) -> Element:
    return Element("SimplePredicate", {"field": column, "operator": operator, **value})


def _joined(operator: str, parts: Sequence[Element]) -> Element:
    if len(parts) == 1:
        return parts[0]
    compound = Element("CompoundPredicate", booleanOperator=operator)
    compound.extend(parts)
    return compound
