"""Which of a search's trees to offer as the front."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from rulefront.learners.frontier.search import Search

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


def front_points(
    search: Search,
    trials: int,
    by_crep: bool,
    crep_penalty: float | None,
    rule_penalty: float | None,
    max_rules: int | None,
) -> list[dict[str, Any]]:
    """The parameters of up to `trials` different trees. A penalty that is given stays fixed."""
    ladders = _along_crep if by_crep and crep_penalty is None else _along_rules
    points: dict[frozenset[frozenset[int]], dict[str, Any]] = {}
    owed = 0.0
    for share, ladder in ladders(search, crep_penalty, rule_penalty, max_rules):
        trees = {frozenset(map(frozenset, search.tree(**point))): point for point in ladder}
        owed += share * trials
        new = [tree for tree in trees if tree not in points and len(tree) > 1]
        points |= {tree: trees[tree] for tree in _thinned(new, int(owed + 0.5) - len(points))}
    return list(points.values()) or [ladder[-1]]


def _along_rules(
    search: Search, crep_penalty: float | None, rule_penalty: float | None, max_rules: int | None
) -> Iterator[tuple[float, list[dict[str, Any]]]]:
    """A cap on the rules reaches every size, even those that no rule penalty would choose."""
    most = max_rules or max(_MOST_RULES_OFFERED, 3 * search.table.classes)

    def per_class(price: float) -> float:
        return round(price / search.table.classes, 5)

    def ladder(price: float, above: int = 1) -> list[dict[str, Any]]:
        sizes = search.best_trees(price).useful_sizes(rule_penalty or 0.0, most)
        sizes = [size for size in _spaced(sizes, search.table.classes) if size > above] or [max(sizes[-1], 2)]
        return [{"crep_penalty": price, "rule_penalty": rule_penalty or 0.0, "max_rules": size} for size in sizes]

    if crep_penalty is not None:
        yield 1.0, ladder(crep_penalty)
        return
    yield from ((share, ladder(per_class(price))) for price, share in _CREP_PRICES.items())
    largest = ladder(per_class(min(_CREP_PRICES)))[-1]["max_rules"]
    yield _LOW_PRICE_SHARE, ladder(per_class(_LOW_CREP_PRICE), above=largest)


def _along_crep(
    _search: Search, _crep_penalty: float | None, rule_penalty: float | None, max_rules: int | None
) -> Iterator[tuple[float, list[dict[str, Any]]]]:
    for price, share in (_RULE_PRICES if rule_penalty is None else {rule_penalty: 1.0}).items():
        yield share, [{"crep_penalty": step, "rule_penalty": price, "max_rules": max_rules} for step in _CREP_LADDER]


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
