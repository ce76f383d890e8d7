"""Pattern trees: a nested AND and OR for each class, written and counted as named sub-concepts."""

from collections.abc import Iterator
from functools import cached_property

from rulefront.rules.concepts import Concept, concepts_of
from rulefront.rules.deciding.first_match import DecisionList
from rulefront.rules.deciding.records import Words
from rulefront.rules.deciding.way import Way
from rulefront.rules.text_writer import concept_text


class PatternTrees(Way):
    """What pattern trees share, however they decide."""

    heading = "PATTERN TREES"
    words = Words(what_counts="Else counts as a rule, and so does each way to meet a sub-concept.")

    @property
    def format_version(self) -> int:
        return 3 if self.odds else 2

    def why_rules_describe_no_class(self) -> str:
        return "Pattern trees nest AND and OR. Their characteristic form is a method of its own."

    @cached_property
    def size(self) -> int:
        return sum(len(concept.bodies) for concepts in concepts_of(self.rules) for concept in concepts)

    def outline(self) -> list[list[Concept]]:
        return concepts_of([rule for rule in self.rules if rule.premises])

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield self.heading
        for index, (*named, own) in enumerate(concepts_of(self.rules)):
            yield from (f"DEFINE {concept.name} AS {concept_text(concept)}" for concept in named)
            yield self.line(index, concept_text(own), whole)


class PatternList(PatternTrees, DecisionList):
    """The first tree that a row meets decides it."""

    title = "set of pattern trees"
    # Unlike other lists, it has no supporting conditions.
    rule_faults = Way.rule_faults
