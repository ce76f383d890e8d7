"""A rule set as PMML 4.4: a TreeModel of one level, whose first true node decides and is named by its rule number.

A RuleSetModel would be the closer fit, but pypmml does not report which of its rules fired. A predicate on a
missing value is unknown, which a node treats as false, as the rules do.
"""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulefront import __version__
from rulefront.data.labels import Label, as_text
from rulefront.export.contents import (
    ColumnUse,
    column_uses,
    description,
    label_type,
    last_resort,
    numbers_among,
    refuse_characters,
)
from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Premise, Threshold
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
    target, prediction, rule_number = (_unused(name, uses) for name in ("class", "prediction", "rule"))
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

    top = SubElement(model, "Node", id="root")
    SubElement(top, "True")
    for number, rule in enumerate(ruleset.rules, start=1):
        if rule.premises:
            node = SubElement(top, "Node", id=str(number), score=_label(rule.label, kind))
            node.append(_predicate(AllOf(rule.premises), uses))
    last_number, last_label = last_resort(ruleset)
    SubElement(SubElement(top, "Node", id=str(last_number), score=_label(last_label, kind)), "True")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name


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
    values = [*map(repr, numbers_among(condition.values))] if use.compared else _spellings(condition.values, use)
    if not values:
        return _simple(column, "isNotMissing") if negated else Element("False")
    # Scorers disagree on escapes inside an array, so a value that would need one is tested on its own.
    arrayed = [value for value in values if value.isprintable() and not {'"', "\\"} & set(value)]
    tests = [_array(condition, arrayed, use)] if len(arrayed) > 1 else []
    alone = sorted(set(values) - set(arrayed)) if tests else values
    tests += [_simple(column, "notEqual" if negated else "equal", value=value) for value in alone]
    return _joined("and" if negated else "or", tests)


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
