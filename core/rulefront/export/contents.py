"""What a rule set holds, in the terms that several formats need."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.rules.conditions import OneOf, Threshold, number_in
from rulefront.rules.ruleset import RuleSet


@dataclass
class ColumnUse:
    """A rule set does not record its columns' types, so they are judged by how the rules test them."""

    compared: bool = False
    values: set[str] = field(default_factory=set)

    @cached_property
    def may_be_numeric(self) -> bool:
        return self.compared or not self.values or bool(numbers_among(self.values))

    @cached_property
    def only_integers(self) -> bool:
        return all(re.fullmatch("0|-?[1-9][0-9]*", value) for value in self.values)

    @cached_property
    def only_booleans(self) -> bool:
        """Whether the values are true and false, each in one spelling."""
        return len({value.lower() for value in self.values} & {"true", "false"}) == len(self.values)


def column_uses(ruleset: RuleSet) -> dict[str, ColumnUse]:
    uses = {column: ColumnUse() for column in ruleset.columns}
    for condition in ruleset.conditions:
        if isinstance(condition, Threshold):
            uses[condition.column].compared = True
        elif isinstance(condition, OneOf):
            uses[condition.column].values |= condition.values
    for rule in ruleset.rules:
        if rule.linear:
            uses[rule.linear.column].compared = True
    return uses


def numbers_among(values: Iterable[str]) -> list[float]:
    """The finite numbers that these categories spell, which is what they match in a numeric column."""
    return sorted({number for number in map(number_in, values) if math.isfinite(number)})


def label_type(ruleset: RuleSet) -> type:
    """The type of a column of predictions: the classes' own if they share one that fits, and otherwise text."""
    types = {type(label) for label in ruleset.classes}
    fitting = all(isinstance(label, str) or abs(label) < 2**63 for label in ruleset.classes)
    return types.pop() if len(types) == 1 and fitting else str


def unused_name(name: str, taken: Collection[str]) -> str:
    return unused_name(name + "_", taken) if name in taken else name


def description(ruleset: RuleSet) -> str:
    """Holds none of the user's text, so it is safe in any comment."""
    return f"Rulefront {ruleset.title} of {counted(len(ruleset), 'rule')}. {ruleset.way.export_comment}"


def refuse_characters(ruleset: RuleSet, pattern: str, title: str) -> None:
    """Raise if a column name, a category or a class has a character that the format cannot hold."""
    search = re.compile(pattern).search
    values = (value for use in column_uses(ruleset).values() for value in sorted(use.values))
    for what, texts in (("column", ruleset.columns), ("value", values), ("class", map(str, ruleset.classes))):
        for text in texts:
            if found := search(text):
                raise InputError(
                    f"{title} cannot hold the character U+{ord(found[0]):04X} in the {what} {text!r}. "
                    "Change it, or export to Python."
                )
