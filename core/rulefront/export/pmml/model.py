"""A rule set as a TreeModel of one level, whose first true node decides and is named by its rule number.

A RuleSetModel would be the closer fit, but pypmml does not report which of its rules fired. A predicate on a
missing value is unknown, which a node treats as false, as the rules do. Totals, shares and distances are
derived fields, which the nodes test.
"""

from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulefront import __version__
from rulefront.data.labels import Label, as_text
from rulefront.export.columns import Reading, column_readings, working_name
from rulefront.export.contents import description, label_type, refuse_characters, unused_name
from rulefront.export.pmml.cells import data_field, read_cell
from rulefront.export.pmml.elements import (
    DerivedFields,
    apply,
    constant,
    indicator,
    is_among,
    joined,
    memberships,
    reference,
    simple,
)
from rulefront.rules.coding import spelled_out
from rulefront.rules.conditions import AllOf, AnyOf, Missing, Threshold
from rulefront.rules.deciding.procedure import AtLeast, CellNumber, Clause, Formula, Guard, IfElse, Operation
from rulefront.rules.ruleset import RuleSet

_OPERATORS = {"<=": "lessOrEqual", "<": "lessThan", ">=": "greaterOrEqual", ">": "greaterThan"}
_DATA_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "double"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write_pmml(ruleset: RuleSet) -> str:
    refuse_characters(ruleset, _NOT_IN_XML, "PMML")
    readings = column_readings(ruleset)
    body, target = _ModelBody(ruleset, readings), unused_name("class", readings)

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=description(ruleset))
    SubElement(header, "Application", name="Rulefront", version=__version__)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(readings) + 1))
    dictionary.extend([data_field(column, reading) for column, reading in readings.items()])
    classes = SubElement(dictionary, "DataField", {"name": target, **body.class_type})
    for label in dict.fromkeys(map(body.label, ruleset.classes)):
        SubElement(classes, "Value", value=label)

    model = SubElement(root, "TreeModel", functionName="classification", missingValueStrategy="none")
    schema = SubElement(model, "MiningSchema")
    for column in readings:
        SubElement(schema, "MiningField", name=column, invalidValueTreatment="asMissing")
    SubElement(schema, "MiningField", name=target, usageType="target")
    model.extend(body.elements())
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


class _ModelBody:
    """The outputs, the derived fields and the nodes of a set's procedure."""

    def __init__(self, ruleset: RuleSet, readings: Mapping[str, Reading]) -> None:
        self.ruleset, self.plan, self.kind = ruleset, ruleset.way.explained_procedure(), label_type(ruleset)
        self.class_type = {"optype": "categorical", "dataType": _DATA_TYPES.get(self.kind, "string")}
        self.derived = DerivedFields(readings)
        self.cells = {
            column: read_cell(self.derived, working_name(position, column), column, reading)
            for position, (column, reading) in enumerate(readings.items(), start=1)
        }
        self.compared: dict[AtLeast, str] = {}

    def elements(self) -> list[Element]:
        for name, formula in self.plan.quantities.items():
            self.derived.add(name, self.expression(formula))
        nodes, output = self.nodes(), self.output()
        return [output, self.derived.element, nodes] if len(self.derived.element) else [output, nodes]

    def label(self, label: Label) -> str:
        return str(label).lower() if self.kind is bool else as_text(label)

    def nodes(self) -> Element:
        top, times_used = Element("Node", id="root"), Counter[int]()
        SubElement(top, "True")
        for clause in self.plan.clauses:
            # Ids must differ, yet one rule can end several clauses: leading zeros keep its number.
            node_id = "0" * times_used[clause.number] + str(clause.number)
            times_used[clause.number] += 1
            node = SubElement(top, "Node", id=node_id, score=self.label(clause.label))
            # A row that is left undecided reaches no node. JPMML throws on a node without a score.
            tests = (*clause.guards, self.plan.answers) if self.plan.answers else clause.guards
            node.append(joined("and", [*map(self.predicate, tests)]))
            node.extend(self.distribution(clause))
        return top

    def distribution(self, clause: Clause) -> list[Element]:
        if isinstance(clause.probability, str):
            return []
        shares = zip(self.ruleset.classes, self.ruleset.way.rule_probabilities[clause.number].tolist(), strict=True)
        return [
            Element("ScoreDistribution", value=self.label(label), recordCount=repr(share), probability=repr(share))
            for label, share in shares
        ]

    def output(self) -> Element:
        output, plan = Element("Output"), self.plan
        prediction, rule, probability = map(self.derived.name, ("prediction", "rule", "probability"))
        SubElement(output, "OutputField", {"name": prediction, **self.class_type}, feature="predictedValue")
        number = SubElement(output, "OutputField", name=rule, optype="categorical", dataType="integer")
        share = SubElement(output, "OutputField", name=probability, optype="continuous", dataType="double")
        number.set("feature", "transformedValue" if plan.answers else "entityId")
        if plan.answers:
            number.append(reference(self.deciding_rule()))
        by_class = {self.label(c.label): c.probability for c in plan.clauses if isinstance(c.probability, str)}
        share.set("feature", "transformedValue" if by_class else "probability")
        if by_class:
            parts = (apply("*", indicator(prediction, label), self.expression(p)) for label, p in by_class.items())
            share.append(apply("sum", *parts))
        return output

    def deciding_rule(self) -> str:
        """A field with the number that a row's node has, or would have if the set answered."""
        *guarded, last = enumerate(self.plan.clauses)
        places = (
            apply("if", apply("and", *map(self.truth, clause.guards)), constant(at), constant(last[0]))
            for at, clause in guarded
        )
        first = self.derived.add("clause", apply("min", constant(last[0]), *places))
        numbers = (apply("*", indicator(first, str(at)), constant(clause.number)) for at, clause in (*guarded, last))
        return self.derived.add("deciding_rule", apply("sum", *numbers))

    def lead(self, test: AtLeast) -> str:
        if test not in self.compared:
            lead = apply("-", self.expression(test.left), self.expression(test.right))
            self.compared[test] = self.derived.add(f"lead_{len(self.compared) + 1}", lead)
        return self.compared[test]

    def expression(self, formula: Formula) -> Element:
        if isinstance(formula, CellNumber):
            return reference(self.cells[formula.column].field)
        if isinstance(formula, IfElse):
            return apply("if", self.truth(formula.premise), *map(self.expression, (formula.met, formula.unmet)))
        if isinstance(formula, Operation):
            function = "/" if formula.operator == "quotient" else formula.operator
            return apply(function, *map(self.expression, formula.operands))
        return reference(self.derived.name(formula)) if isinstance(formula, str) else constant(formula)

    def truth(self, test: Guard) -> Element:
        """A test as an expression that is true or false, and never unknown."""
        if isinstance(test, AtLeast):
            return apply("greaterOrEqual", reference(self.lead(test)), constant(0))
        if isinstance(test, AllOf | AnyOf):
            return apply("and" if isinstance(test, AllOf) else "or", *map(self.truth, test.parts))
        if isinstance(test, Threshold) and test.codes:
            return self.truth(spelled_out(test))
        cell = self.cells[test.column]
        if isinstance(test, Missing):
            return apply("isNotMissing" if test.negated else "isMissing", reference(cell.field))
        if isinstance(test, Threshold):
            met = apply(_OPERATORS[test.op], reference(cell.field), constant(test.value))
        else:
            hits = [is_among(field, texts) for field, texts in cell.spellings(test.values).items() if texts]
            met = apply("or", *hits) if hits else constant(False)
            met = apply("not", met) if test.negated else met
        return apply("if", self.truth(Missing(test.column)), constant(test.or_missing), met)

    def predicate(self, test: Guard) -> Element:
        if isinstance(test, AtLeast):
            return simple(self.lead(test), "greaterOrEqual", value="0")
        if isinstance(test, AllOf | AnyOf):
            return joined("and" if isinstance(test, AllOf) else "or", [*map(self.predicate, test.parts)])
        if isinstance(test, Threshold) and test.codes:
            return self.predicate(spelled_out(test))
        cell = self.cells[test.column]
        if isinstance(test, Missing):
            return simple(cell.field, "isNotMissing" if test.negated else "isMissing")
        if isinstance(test, Threshold):
            met = simple(cell.field, _OPERATORS[test.op], value=repr(float(test.value)))
        else:
            spelled = cell.spellings(test.values).items()
            tests = [t for field, texts in spelled for t in memberships(field, texts, test.negated, cell.numeric)]
            met = joined("and", tests or [simple(cell.field, "isNotMissing")]) if test.negated else joined("or", tests)
        return joined("or", [met, simple(cell.field, "isMissing")]) if test.or_missing else met
