"""The command line's view of one row's decision."""

from typing import Any


def reading_verdict(ruleset: Any, reading: Any, found: Any) -> Any:
    return ruleset.way.verdict(reading, found)


def contributions(ruleset: Any, found: Any) -> Any:
    return ruleset.way.contributions(found)


def sum_line(ruleset: Any, found: Any) -> Any:
    return ruleset.way.total_line(found)
