"""The pieces of PMML's expressions and predicates."""

from collections.abc import Collection, Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement

from rulefront.export.contents import unused_name


class DerivedFields:
    """Working quantities, under names that no column has."""

    def __init__(self, columns: Collection[str]) -> None:
        self.columns, self.element = columns, Element("LocalTransformations")

    def name(self, name: str) -> str:
        return unused_name(name, self.columns)

    def add(self, name: str, expression: Element, data_type: str = "double") -> str:
        optype = "categorical" if data_type == "string" else "continuous"
        field = SubElement(self.element, "DerivedField", name=self.name(name), optype=optype, dataType=data_type)
        field.append(expression)
        return self.name(name)


def apply(function: str, *arguments: Element) -> Element:
    if len(arguments) == 1 and function in ("and", "or", "sum"):
        return arguments[0]
    applied = Element("Apply", function=function)
    applied.extend(arguments)
    return applied


def constant(value: float | bool | str) -> Element:
    """Not for the user's text: pypmml misreads a Constant with an escaped character, though not an attribute."""
    if isinstance(value, bool | str):
        element = Element("Constant", dataType="string" if isinstance(value, str) else "boolean")
        element.text = value if isinstance(value, str) else str(value).lower()
    else:
        element = Element("Constant", dataType="double")
        element.text = repr(float(value))
    return element


def reference(field: str) -> Element:
    return Element("FieldRef", field=field)


def indicator(field: str, value: str) -> Element:
    """1 if the field has this value, and 0 if it has another or none."""
    return Element("NormDiscrete", field=field, value=value, mapMissingTo="0")


def is_among(field: str, values: Iterable[str]) -> Element:
    return apply("greaterThan", apply("sum", constant(0), *(indicator(field, value) for value in values)), constant(0))


def simple(field: str, operator: str, **value: str) -> Element:
    return Element("SimplePredicate", {"field": field, "operator": operator, **value})


def joined(operator: str, parts: Sequence[Element]) -> Element:
    if len(parts) < 2:
        return parts[0] if parts else Element("True" if operator == "and" else "False")
    compound = Element("CompoundPredicate", booleanOperator=operator)
    compound.extend(parts)
    return compound


def memberships(field: str, values: Sequence[str], negated: bool, numeric: bool) -> list[Element]:
    """Predicates of which one holds if the field is among the values; or if negated, all hold if it is not."""
    # Scorers disagree on escapes inside an array, so a value that would need one is tested on its own.
    arrayed = [value for value in values if value and value.isprintable() and not {'"', "\\"} & set(value)]
    alone = sorted(set(values) - set(arrayed)) if len(arrayed) > 1 else values
    tests = [simple(field, "notEqual" if negated else "equal", value=value) for value in alone]
    if len(arrayed) > 1:
        tests.append(Element("SimpleSetPredicate", field=field, booleanOperator="isNotIn" if negated else "isIn"))
        array = SubElement(tests[-1], "Array", n=str(len(arrayed)), type="real" if numeric else "string")
        array.text = " ".join(value if numeric else f'"{value}"' for value in arrayed)
    return tests
