"""Removing the parts of a tree that say nothing. No training row changes its Boolean value."""

from functools import reduce

from rulefront.data.features import Features
from rulefront.rules.conditions import AllOf, AnyOf, Condition, OneOf, Premise, Threshold
from rulefront.rules.regions import Region, intersection, is_empty, region_of


def without_tautologies(tree: Premise, features: Features) -> Premise | bool:
    """The shorter tree, or its value if that is the same for every row. Leaves are yes/no features."""
    if not isinstance(tree, AllOf | AnyOf):
        return tree
    is_or = isinstance(tree, AnyOf)
    parts: list[Premise] = []
    for part in (without_tautologies(part, features) for part in tree.parts):
        if not isinstance(part, bool):
            parts += part.parts if isinstance(part, AllOf | AnyOf) and type(part) is type(tree) else [part]
        elif part == is_or:
            return part
    parts = list(dict.fromkeys(parts))
    by_column: dict[str, list[Condition]] = {}
    for part in parts:
        if not isinstance(part, AllOf | AnyOf):
            by_column.setdefault(part.column, []).append(part)
    for leaves in by_column.values():
        regions = [region_of(leaf) for leaf in leaves]
        if _exhaust(leaves, features) if is_or else is_empty(reduce(intersection, regions)):
            return is_or
        for leaf, own in zip(leaves, regions, strict=True):
            if any(_implies(own, other) if is_or else _implies(other, own) for other in regions if other is not own):
                parts.remove(leaf)
    if len(parts) < 2:
        return parts[0] if parts else not is_or
    return type(tree)(tuple(parts))


def _implies(stronger: Region, weaker: Region) -> bool:
    return intersection(stronger, weaker) == stronger


def _exhaust(leaves: list[Condition], features: Features) -> bool:
    """On a column with gaps, leaves that take every value still say that the value is known."""
    column = features.column(leaves[0].column)[0]
    if column.name in features.with_gaps:
        return False
    if column.values is not None:
        return {value for leaf in leaves if isinstance(leaf, OneOf) for value in leaf.values} >= set(column.values)
    bounds = [leaf for leaf in leaves if isinstance(leaf, Threshold)]
    return any(low.value <= high.value for low in bounds if low.op == ">" for high in bounds if high.op == "<=")
