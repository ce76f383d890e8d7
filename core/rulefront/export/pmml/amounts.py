"""Rules for amounts, as a regression model: a tree of one level or, for a sum, a regression on its total."""

from xml.etree.ElementTree import Element, SubElement

from rulefront.export.pmml.body import ModelBody
from rulefront.export.pmml.elements import apply, indicator, reference

_NUMBER = {"optype": "continuous", "dataType": "double"}


class AmountBody(ModelBody):
    target_name = "target"

    @property
    def total(self) -> str | None:
        """The quantity that is every row's amount. A node's score could only be a constant."""
        amount = self.plan.clauses[0].amounts[0]
        return self.derived.name(amount) if isinstance(amount, str) else None

    def target_field(self, name: str) -> Element:
        return Element("DataField", {"name": name, **_NUMBER})

    def model(self) -> Element:
        if self.total:
            return Element("RegressionModel", functionName="regression")
        return Element("TreeModel", functionName="regression", missingValueStrategy="none")

    def deciding(self) -> Element:
        if self.total is None:
            return self.nodes(lambda clause: repr(float(clause.amounts[0])))
        table = Element("RegressionTable", intercept="0")
        SubElement(table, "NumericPredictor", name=self.total, coefficient="1")
        return table

    def output(self) -> Element:
        output = Element("Output")
        prediction, rule, *ends = map(self.derived.name, ("prediction", "rule", "low", "high"))
        SubElement(output, "OutputField", {"name": prediction, **_NUMBER}, feature="predictedValue")
        number = SubElement(output, "OutputField", name=rule, optype="categorical", dataType="integer")
        number.set("feature", "transformedValue" if self.total else "entityId")
        if self.total:
            number.append(reference(self.deciding_rule()))
        for at, name in enumerate(ends, start=1):
            end = SubElement(output, "OutputField", {"name": name, **_NUMBER}, feature="transformedValue")
            end.append(self.by_rule(rule, at))
        return output

    def by_rule(self, rule: str, at: int) -> Element:
        """One of the clauses' amounts, for the number that the field `rule` holds."""
        amounts = {clause.number: clause.amounts[at] for clause in self.plan.clauses}
        first, *others = set(amounts.values())
        if not others:
            return self.expression(first)
        parts = (apply("*", indicator(rule, str(number)), self.expression(end)) for number, end in amounts.items())
        return apply("sum", *parts)
