"""Rules for classes, as a classification tree of one level."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement

from rulefront.data.labels import Label, as_text
from rulefront.export.columns import Reading
from rulefront.export.contents import label_type
from rulefront.export.pmml.body import ModelBody
from rulefront.export.pmml.elements import (
    apply,
    indicator,
    reference,
)
from rulefront.rules.deciding.procedure import Clause
from rulefront.rules.ruleset import RuleSet

_DATA_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "double"}


class ClassBody(ModelBody):
    target_name = "class"

    def __init__(self, ruleset: RuleSet, readings: Mapping[str, Reading]) -> None:
        super().__init__(ruleset, readings)
        self.kind = label_type(ruleset)
        self.class_type = {"optype": "categorical", "dataType": _DATA_TYPES.get(self.kind, "string")}

    def target_field(self, name: str) -> Element:
        field = Element("DataField", {"name": name, **self.class_type})
        for label in dict.fromkeys(map(self.label, self.ruleset.classes)):
            SubElement(field, "Value", value=label)
        return field

    def model(self) -> Element:
        return Element("TreeModel", functionName="classification", missingValueStrategy="none")

    def deciding(self) -> Element:
        top = self.nodes(lambda clause: self.label(clause.label))
        for node, clause in zip(top.findall("Node"), self.plan.clauses, strict=True):
            node.extend(self.distribution(clause))
        return top

    def label(self, label: Label) -> str:
        return str(label).lower() if self.kind is bool else as_text(label)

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
