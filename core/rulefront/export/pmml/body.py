"""A set's procedure as PMML: its quantities as derived fields, and its tests as predicates."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element, SubElement

from rulefront.export.columns import Reading, working_name
from rulefront.export.pmml.cells import read_cell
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


class ModelBody(ABC):
    """All of a model but its mining schema. A subclass says what it answers with."""

    target_name: str

    def __init__(self, ruleset: RuleSet, readings: Mapping[str, Reading]) -> None:
        self.ruleset, self.plan = ruleset, ruleset.way.explained_procedure()
        self.derived = DerivedFields(readings)
        self.cells = {
            column: read_cell(self.derived, working_name(position, column), column, reading)
            for position, (column, reading) in enumerate(readings.items(), start=1)
        }
        self.compared: dict[AtLeast, str] = {}

    @abstractmethod
    def target_field(self, name: str) -> Element: ...

    @abstractmethod
    def model(self) -> Element:
        """The model's element, still empty."""

    @abstractmethod
    def deciding(self) -> Element:
        """What gives a row its answer."""

    @abstractmethod
    def output(self) -> Element: ...

    def elements(self) -> list[Element]:
        for name, formula in self.plan.quantities.items():
            self.derived.add(name, self.expression(formula))
        nodes, output = self.deciding(), self.output()
        return [output, self.derived.element, nodes] if len(self.derived.element) else [output, nodes]

    def nodes(self, score: Callable[[Clause], str]) -> Element:
        """A node for each clause, in order. The first that is true decides, and is named by its rule number."""
        top, times_used = Element("Node", id="root"), Counter[int]()
        SubElement(top, "True")
        for clause in self.plan.clauses:
            # Ids must differ, yet one rule can end several clauses: leading zeros keep its number.
            node_id = "0" * times_used[clause.number] + str(clause.number)
            times_used[clause.number] += 1
            node = SubElement(top, "Node", id=node_id, score=score(clause))
            # A row that is left undecided reaches no node. JPMML throws on a node without a score.
            tests = (*clause.guards, self.plan.answers) if self.plan.answers else clause.guards
            node.append(joined("and", [*map(self.predicate, tests)]))
        return top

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
