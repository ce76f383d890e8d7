"""The branching of a tree-shaped rule set, recovered from its rules alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulefront.rules.conditions import Condition
from rulefront.rules.regions import (
    EVERYTHING,
    NOTHING,
    Region,
    RuleBox,
    box_of,
    comparable,
    conditions_of,
    hull,
    intersection,
    is_empty,
)
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Branch:
    """The conditions that lead here from the parent, and the positions of the rules at or below this point."""

    conditions: tuple[Condition, ...]
    rules: tuple[int, ...]
    children: tuple["Branch", ...]


def branches_of(ruleset: RuleSet) -> Branch | None:
    """The root of the tree, or None if the rules do not form one."""
    boxes = [box_of(rule.premises) for rule in ruleset.rules]
    if ruleset.kind != "tree" or None in boxes:
        return None
    return _branch([box for box in boxes if box is not None], list(range(len(boxes))), {}, {})


def first_split(boxes: Sequence[RuleBox], members: Sequence[int]) -> tuple[str, list[tuple[Region, list[int]]]] | None:
    """The earliest-mentioned column on which the boxes fall into disjoint groups, and those groups."""
    for column in boxes[members[0]]:
        regions = [boxes[member].get(column, EVERYTHING) for member in members]
        if regions.count(regions[0]) == len(regions) or EVERYTHING in regions:
            continue
        groups = _disjoint_groups(regions)
        if len(groups) > 1:
            return column, [(region, [members[index] for index in group]) for region, group in groups]
    return None


def _disjoint_groups(regions: Sequence[Region]) -> list[tuple[Region, list[int]]]:
    positions: dict[Region, list[int]] = {}
    for index, region in enumerate(regions):
        positions.setdefault(region, []).append(index)
    groups: list[tuple[Region, list[int]]] = []
    covered: Region = NOTHING
    for region, indices in positions.items():
        if not comparable(region, covered):
            return []
        # A column may have thousands of branches, and few of them need the search through all groups.
        apart = is_empty(intersection(covered, region))
        covered = hull(covered, region)
        while not apart and (touching := [group for group in groups if not is_empty(intersection(group[0], region))]):
            for group in touching:
                groups.remove(group)
                region, indices = hull(region, group[0]), indices + group[1]
        groups.append((region, sorted(indices)))
    return sorted(groups, key=lambda group: group[1][0])


def _branch(boxes: Sequence[RuleBox], members: list[int], above: RuleBox, step: RuleBox) -> Branch | None:
    if len(members) == 1:
        return Branch(_beyond(above, {**step, **boxes[members[0]]}), tuple(members), ())
    split = first_split(boxes, members)
    if split is None:
        return None
    column, groups = split
    children = [_branch(boxes, group, above | step, {column: region}) for region, group in groups]
    if None in children:
        return None
    return Branch(_beyond(above, step), tuple(members), tuple(child for child in children if child))


def _beyond(above: RuleBox, box: RuleBox) -> tuple[Condition, ...]:
    already_read = set(conditions_of(above))
    return tuple(condition for condition in conditions_of(box) if condition not in already_read)
