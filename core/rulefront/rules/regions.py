"""The values of one column that some conditions admit, and the fewest conditions that say the same."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from rulefront.data.labels import as_text
from rulefront.rules.conditions import Condition, Missing, OneOf, Premise, Threshold


# Named tuples, because simplifying a large tree hashes and compares regions by the hundred thousand.
class Interval(NamedTuple):
    """Numbers in (low, high], and the missing value if `missing`.

    Of the column's special `codes` it holds just the `or_codes`. Without a bound, such a region is a `ValueSet`.
    """

    low: float = -math.inf
    high: float = math.inf
    missing: bool = True
    codes: frozenset[str] = frozenset()
    or_codes: frozenset[str] = frozenset()

    @property
    def no_values(self) -> bool:
        return self.low >= self.high

    @property
    def all_values(self) -> bool:
        return self.low == -math.inf and self.high == math.inf


class ValueSet(NamedTuple):
    """These values or, if negated, all others; and the missing value if `missing`."""

    values: frozenset[str]
    negated: bool
    missing: bool

    @property
    def no_values(self) -> bool:
        return not self.values and not self.negated

    @property
    def all_values(self) -> bool:
        return not self.values and self.negated


Region: TypeAlias = Interval | ValueSet
# What a rule admits, by column, in the order of first mention.
RuleBox: TypeAlias = dict[str, Region]

EVERYTHING = Interval()
NOTHING = Interval(math.inf, -math.inf, missing=False)

# The trees of one front are made of the same few regions.
_remembered = lru_cache(maxsize=4096)


def box_of(premises: Iterable[Premise]) -> RuleBox | None:
    """None unless the premises are plain conditions that treat each column as either numbers or categories."""
    box: RuleBox = {}
    for premise in premises:
        if not isinstance(premise, Threshold | OneOf | Missing):
            return None
        region, known = region_of(premise), box.get(premise.column)
        if known is not None and not comparable(region, known):
            return None
        box[premise.column] = region if known is None else intersection(known, region)
    return box


def conditions_of(box: RuleBox) -> tuple[Condition, ...]:
    return tuple(condition for column, region in box.items() for condition in _conditions(column, region))


def is_empty(region: Region) -> bool:
    return region.no_values and not region.missing


def comparable(a: Region, b: Region) -> bool:
    if type(a) is type(b) or a.all_values or a.no_values or b.all_values or b.no_values:
        return True
    return all(region.values <= _codes_of(a, b) for region in (a, b) if isinstance(region, ValueSet))


@_remembered
def intersection(a: Region, b: Region) -> Region:
    missing = a.missing and b.missing
    if codes := _codes_of(a, b):
        a, b = _as_numbers(a, codes), _as_numbers(b, codes)
        return _tidy(Interval(max(a.low, b.low), min(a.high, b.high), missing, codes, a.or_codes & b.or_codes))
    if isinstance(a, Interval) and isinstance(b, Interval):
        return _tidy(Interval(max(a.low, b.low), min(a.high, b.high), missing))
    first, second = _as_categories(a), _as_categories(b)
    if first.negated and second.negated:
        return _tidy(ValueSet(first.values | second.values, True, missing))
    listed, other = (second, first) if first.negated else (first, second)
    values = listed.values - other.values if other.negated else listed.values & other.values
    return _tidy(ValueSet(values, False, missing))


@_remembered
def hull(a: Region, b: Region) -> Region:
    """The smallest region that holds both."""
    missing = a.missing or b.missing
    if codes := _codes_of(a, b):
        a, b = _as_numbers(a, codes), _as_numbers(b, codes)
        return _tidy(Interval(min(a.low, b.low), max(a.high, b.high), missing, codes, a.or_codes | b.or_codes))
    if isinstance(a, Interval) and isinstance(b, Interval):
        return _tidy(Interval(min(a.low, b.low), max(a.high, b.high), missing))
    return _opposite(intersection(_opposite(a), _opposite(b)))


def adjoin(a: Region, b: Region) -> bool:
    """Whether the hull of the two adds no value to them."""
    if isinstance(a, Interval) and isinstance(b, Interval) and not (a.no_values or b.no_values):
        return max(a.low, b.low) <= min(a.high, b.high)
    return True


@_remembered
def region_of(condition: Condition) -> Region:
    if isinstance(condition, Missing):
        return Interval(missing=False) if condition.negated else Interval(math.inf, -math.inf, True)
    if isinstance(condition, OneOf):
        return ValueSet(condition.values, condition.negated, condition.or_missing)
    # Adding 0.0 gives 5 and 5.0, or -0.0 and 0.0, one spelling, as they share a place in the cache.
    bound = condition.value + 0.0 if condition.op in ("<=", ">") else math.nextafter(condition.value, -math.inf)
    low, high = (-math.inf, bound) if condition.op in ("<=", "<") else (bound, math.inf)
    codes, named = (frozenset(map(as_text, numbers)) for numbers in (condition.codes, condition.or_codes))
    return Interval(low, high, condition.or_missing, codes, named)


@_remembered
def _conditions(column: str, region: Region) -> tuple[Condition, ...]:
    if region.no_values:
        return (Missing(column),)
    if region.all_values:
        return () if region.missing else (Missing(column, negated=True),)
    if isinstance(region, ValueSet):
        return (OneOf(column, region.values, region.negated, region.missing),)
    codes, named = (frozenset(map(float, texts)) for texts in (region.codes, region.or_codes))
    bounds = [
        Threshold(column, ">", region.low, region.missing, codes, named),
        Threshold(column, "<=", region.high, region.missing, codes, named),
    ]
    return tuple(bound for bound in bounds if math.isfinite(bound.value))


def _codes_of(a: Region, b: Region) -> frozenset[str]:
    return (a.codes if isinstance(a, Interval) else frozenset()) | (b.codes if isinstance(b, Interval) else frozenset())


def _as_numbers(region: Region, codes: frozenset[str]) -> Interval:
    """A region of a column that has these codes. If it lists values, they are among them."""
    if isinstance(region, Interval):
        return region._replace(or_codes=codes) if region.all_values else region
    if region.negated:
        return Interval(or_codes=codes - region.values)
    return NOTHING._replace(or_codes=codes & region.values)


def _as_categories(region: Region) -> ValueSet:
    if isinstance(region, ValueSet):
        return region
    return ValueSet(frozenset(), region.all_values, region.missing)


def _opposite(region: Region) -> Region:
    categories = _as_categories(region)
    return _tidy(ValueSet(categories.values, not categories.negated, not categories.missing))


def _tidy(region: Region) -> Region:
    """Give "no value" and "every value" one form each, so that equal regions compare equal."""
    if isinstance(region, Interval) and region.codes and (region.no_values or region.all_values):
        listed = region.or_codes if region.no_values else region.codes - region.or_codes
        region = ValueSet(listed, region.all_values, region.missing)
    if region.no_values:
        return Interval(math.inf, -math.inf, region.missing)
    return Interval(missing=region.missing) if region.all_values else region
