"""Which of a search's trees and overlapping sets to offer as the front."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from rulefront.learners.frontier.overlap import Loosener
from rulefront.learners.frontier.search import MOST_RULES, TreeSearch

T = TypeVar("T")

# Along the rule count: each price of CREP, with its share of the points. They are divided by the number of classes,
# as is the most that one split can gain.
_CREP_PRICES = {0.02: 0.5, 0.06: 0.3}
# Those prices forgo the last few errors, so a low one carries the front on to larger trees.
_LOW_CREP_PRICE, _LOW_PRICE_SHARE = 0.002, 0.2
_MOST_RULES_OFFERED = 64
_SIZE_STEP = 0.15
# Along CREP: each price of a rule, with its share of the points.
_RULE_PRICES = {0.002: 0.5, 0.006: 0.25, 0.0005: 0.25}
_CREP_LADDER = (0.5, 0.3, 0.2, 0.15, 0.12, 0.1, 0.08, 0.065, 0.05, 0.04, 0.03, 0.02, 0.015, 0.01, 0.005, 0.002, 0.0)
# Overlapping sets come on top of those shares. Each takes a search of its own, so they are fewer, and none is large.
_OVERLAP_SHARE = 0.3
_OVERLAP_CREP_PRICE, _OVERLAP_RULE_PRICE = 0.04, 0.002
_OVERLAP_SIZES = (4, 5, 6, 7, 9, 12, 16, 23, 32)
_OVERLAP_CREP_LADDER = (0.3, 0.2, 0.12, 0.08, 0.04, 0.02)
# The steady tree's prices, which `benchmarks/recommendation.py` chose. These two are divided by the number of classes.
_STEADY_PRICES = {"crep_penalty": 0.04, "column_penalty": 0.014}
_STEADY_RULE_PRICE = 0.001

Point = dict[str, Any]
Ladders = Iterator[tuple[float, list[Point]]]


def steady_point(classes: int, **given: Any) -> Point:
    """The tree that a comparison recommends unless another set clearly beats it. What is `given` stays."""
    usual = {name: round(price / classes, 5) for name, price in _STEADY_PRICES.items()}
    usual["rule_penalty"] = _STEADY_RULE_PRICE
    return usual | {name: value for name, value in given.items() if value is not None}


def front_points(
    search: TreeSearch,
    loosener: Loosener,
    trials: int,
    by_crep: bool,
    crep_penalty: float | None,
    rule_penalty: float | None,
    max_rules: int | None,
    overlap: bool | None,
) -> list[Point]:
    """The parameters of up to `trials` different sets. A penalty that is given stays fixed, and so does `overlap`."""

    def identity(point: Point) -> frozenset[frozenset[int]]:
        wanted = point["crep_penalty"], point["rule_penalty"], point["max_rules"]
        rules = loosener.best(*wanted) if point.get("overlap") else ()
        return frozenset(map(frozenset, [path for path, _ in rules] or search.tree(*wanted)))

    along_crep = by_crep and crep_penalty is None
    ladders: list[tuple[float, list[Point]]] = []
    if not overlap:
        ladders += (
            _along_crep(rule_penalty, max_rules)
            if along_crep
            else _along_rules(search, crep_penalty, rule_penalty, max_rules)
        )
    if overlap is not False:
        ladders.append((_OVERLAP_SHARE, _overlapping(search, along_crep, crep_penalty, rule_penalty, max_rules)))
    if overlap is not False and search.table.lean.any() and crep_penalty is None and not along_crep:
        # Few large trees are monotone, so overlapping sets carry the front on.
        price = _per_class(search, _LOW_CREP_PRICE)
        ladders.append((_OVERLAP_SHARE, _overlapping(search, False, price, rule_penalty, max_rules)))
    points: dict[frozenset[frozenset[int]], Point] = {}
    owed, whole = 0.0, sum(share for share, _ in ladders)
    for share, ladder in ladders:
        owed += share / whole * trials
        room = int(owed + 0.5) - len(points)
        # Telling an overlapping set from the others takes its search, so those are thinned beforehand.
        sets = {identity(point): point for point in (_thinned(ladder, room) if "overlap" in ladder[0] else ladder)}
        new = [found for found in sets if found not in points and len(found) > 1]
        points |= {found: sets[found] for found in _thinned(new, room)}
    return list(points.values()) or [ladders[0][1][-1]]


def _along_rules(
    search: TreeSearch, crep_penalty: float | None, rule_penalty: float | None, max_rules: int | None
) -> Ladders:
    """A cap on the rules reaches every size, even those that no rule penalty would choose."""
    most = max_rules or max(_MOST_RULES_OFFERED, 3 * search.table.classes)

    def ladder(price: float, above: int = 1) -> list[Point]:
        sizes = search.best_trees(price).useful_sizes(rule_penalty or 0.0, most)
        sizes = [size for size in _spaced(sizes, search.table.classes) if size > above] or [max(sizes[-1], 2)]
        return [{"crep_penalty": price, "rule_penalty": rule_penalty or 0.0, "max_rules": size} for size in sizes]

    if crep_penalty is not None:
        yield 1.0, ladder(crep_penalty)
        return
    yield from ((share, ladder(_per_class(search, price))) for price, share in _CREP_PRICES.items())
    largest = ladder(_per_class(search, min(_CREP_PRICES)))[-1]["max_rules"]
    yield _LOW_PRICE_SHARE, ladder(_per_class(search, _LOW_CREP_PRICE), above=largest)


def _along_crep(rule_penalty: float | None, max_rules: int | None) -> Ladders:
    for price, share in (_RULE_PRICES if rule_penalty is None else {rule_penalty: 1.0}).items():
        yield share, [{"crep_penalty": step, "rule_penalty": price, "max_rules": max_rules} for step in _CREP_LADDER]


def _overlapping(
    search: TreeSearch, along_crep: bool, crep_penalty: float | None, rule_penalty: float | None, max_rules: int | None
) -> list[Point]:
    most = min(max_rules or MOST_RULES, _OVERLAP_SIZES[-1])
    rule_price = _OVERLAP_RULE_PRICE if rule_penalty is None else rule_penalty
    if along_crep:
        steps = [(price, most) for price in _OVERLAP_CREP_LADDER]
    else:
        price = _per_class(search, _OVERLAP_CREP_PRICE) if crep_penalty is None else crep_penalty
        extra = search.table.classes - 2
        steps = [(price, size) for size in sorted({min(size + extra, most) for size in _OVERLAP_SIZES})]
    return [
        {"crep_penalty": price, "rule_penalty": rule_price, "max_rules": size, "overlap": True} for price, size in steps
    ]


def _per_class(search: TreeSearch, price: float) -> float:
    return round(price / search.table.classes, 5)


def _spaced(sizes: Sequence[int], classes: int) -> list[int]:
    """Large trees that differ by a rule or two are near copies, each as slow to simplify as the next."""
    kept: list[int] = []
    for size in reversed(sizes):
        if not kept or kept[-1] - size >= _SIZE_STEP * (size - classes):
            kept.append(size)
    return kept[::-1]


def _thinned(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count`, densest at the simple end, where one step matters most."""
    if len(items) <= count:
        return items
    places = np.geomspace(1, len(items), max(count, 0)).round().astype(int) - 1
    return [items[max(place, rank)] for rank, place in enumerate(places.tolist())]
