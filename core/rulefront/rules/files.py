"""Rules that a user hands in, as JSON or as rule text. With `columns`, text may name no others."""

import os
from collections.abc import Collection

from rulefront.rules.ruleset import RuleSet
from rulefront.rules.stored import read_file


def load_rules(path: str | os.PathLike[str], columns: Collection[str] | None = None) -> RuleSet:
    return parse_rules(read_file(path), columns)


def parse_rules(text: str, columns: Collection[str] | None = None) -> RuleSet:
    return RuleSet.parse(text, columns)
