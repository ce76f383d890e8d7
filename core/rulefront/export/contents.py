"""What a rule set holds, in the terms that several formats need."""

import math
import re
from collections.abc import Collection, Iterable

from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.rules.conditions import OneOf, Threshold, number_in
from rulefront.rules.ruleset import RuleSet


def tested_values(ruleset: RuleSet) -> dict[str, frozenset[str] | None]:
    """For each column the categories that the rules name, or None if it is read as numbers."""
    named: dict[str, set[str]] = {column: set() for column in ruleset.columns}
    numeric = {column for column, profile in ruleset.profiles.items() if profile.kind == "numeric"}
    numeric |= {rule.linear.column for rule in ruleset.rules if rule.linear}
    for condition in ruleset.conditions:
        if isinstance(condition, Threshold):
            numeric.add(condition.column)
        elif isinstance(condition, OneOf):
            named[condition.column] |= condition.values
    return {column: None if column in numeric else frozenset(values) for column, values in named.items()}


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
    values = sorted({value for c in ruleset.conditions if isinstance(c, OneOf) for value in c.values})
    for what, texts in (("column", ruleset.columns), ("value", values), ("class", map(str, ruleset.classes))):
        for text in texts:
            if found := search(text):
                raise InputError(
                    f"{title} cannot hold the character U+{ord(found[0]):04X} in the {what} {text!r}. "
                    "Change it, or export to Python."
                )
