"""A tree as crisp rules: one for each leaf, with its conditions from the root down."""

from collections.abc import Iterator
from typing import TypeAlias

from rulefront.learners.c45.sample import TreeRows
from rulefront.learners.c45.tree import Subtree
from rulefront.rules.conditions import Condition, OneOf, Threshold

LeafPath: TypeAlias = tuple[Condition, ...]
LeafRule: TypeAlias = tuple[LeafPath, int]


def leaves_of(sample: TreeRows, node: Subtree, path: LeafPath = ()) -> Iterator[LeafRule]:
    """Empty leaves are included, with their parent's class."""
    if node.question is None:
        yield path, node.label
        return
    empty = node.as_leaf()
    for branch, condition in enumerate(branch_conditions(sample, node)):
        yield from leaves_of(sample, node.children.get(branch, empty), (*path, condition))


def branch_conditions(sample: TreeRows, node: Subtree) -> list[Condition]:
    """A gap follows the heaviest branch, and so do the values that the sample has never seen."""
    assert node.question is not None
    position, threshold = node.question
    column, heaviest = sample.columns[position], node.heaviest_branch
    if column.values is None:
        low = Threshold(column.name, "<=", sample.scale(position).exact(threshold), or_missing=heaviest == 0)
        return [low, ~low]
    conditions: list[Condition] = [OneOf(column.name, frozenset([value])) for value in column.values]
    values = frozenset([column.values[heaviest], *sample.unseen.get(column.name, ())])
    conditions[heaviest] = OneOf(column.name, values, or_missing=True)
    return conditions
