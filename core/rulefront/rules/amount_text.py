"""Amounts in rule text: written as people write them, and read back exactly."""

from typing import TypeAlias

import numpy as np

# From the low end to the high, both included.
Span: TypeAlias = tuple[float, float]

# The share of a rule's rows that its range is meant to hold.
RANGE_SHARE = 0.8
# Below this a number is as likely a year, which takes no separator.
GROUPED_FROM = 10_000


def amount_text(amount: float) -> str:
    """Every digit that the number has.

    >>> amount_text(265000.0), amount_text(-0.25), amount_text(1995.0)
    ('265,000', '-0.25', '1995')
    """
    if amount and not 1e-9 <= abs(amount) < 1e16:
        return repr(float(amount))
    whole, point, fraction = np.format_float_positional(amount + 0.0, trim="-").partition(".")
    return (f"{int(whole):,}" if abs(amount) >= GROUPED_FROM else whole) + point + fraction


def rough_text(amount: float, digits: int = 3) -> str:
    """For a measured figure, of which more digits would say nothing."""
    return amount_text(float(f"{amount:.{digits}g}"))


def signed_text(amount: float) -> str:
    return "+" * (amount >= 0) + amount_text(amount)


def span_text(span: Span) -> str:
    return f"{amount_text(span[0])} to {amount_text(span[1])}"


def ranged_text(amount: float, span: Span) -> str:
    return f"{amount_text(amount)} ({span_text(span)})"
