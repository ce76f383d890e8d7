"""Carrying each leaf's neighbourhood down the tree, and turning its candidates into a chain of rules."""

from collections.abc import Iterator

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.c45.paths import LeafPath, LeafRule, branch_conditions
from rulefront.learners.c45.sample import TreeRows
from rulefront.learners.c45.tree import Subtree
from rulefront.learners.j48graft.candidates import HIGH, LOW, Around, Candidate, could_graft, on_numbers, on_values
from rulefront.rules.conditions import Condition, OneOf, Threshold


def grafted_leaves(sample: TreeRows, tree: Subtree) -> Iterator[LeafRule]:
    """The rules of a pruned tree after grafting. Each graft comes before the leaf that it was cut from."""
    if tree.question is None:
        return iter([((), tree.label)])
    rows, whole = sample.everyone
    return _Grafter(sample).walk(tree, (), Around(rows, whole, whole), sample.order)


class _Grafter:
    """`_bounds` and `_untested` describe the path that is being walked. The other arrays are zeroed room."""

    def __init__(self, sample: TreeRows) -> None:
        self._sample = sample
        self._bounds = np.tile([-np.inf, np.inf], (len(sample.columns), 1))
        self._untested = sample.arities > 0
        self._inside, self._near = np.zeros(len(sample)), np.zeros(len(sample))
        self._table = np.zeros((sample.arities.max(), len(sample.class_means) + 2))

    def walk(self, node: Subtree, path: LeafPath, around: Around, order: np.ndarray) -> Iterator[LeafRule]:
        if node.question is None:
            yield from self._chain(node, path, around, order)
            return
        sample, (column, threshold) = self._sample, node.question
        self._near[around.rows] = around.near
        order = sample.narrow(order, around.rows, self._near)
        self._near[around.rows] = 0
        branches, routes = sample.branches(node.question), sample.route(node.question, around.rows)
        sizes = np.bincount(routes, around.inside, branches)[:branches]
        shares = sizes / sizes.sum() if sizes.any() else np.full(branches, 1 / branches)
        bounds, untested, empty = self._bounds[column].copy(), self._untested[column], node.as_leaf()
        self._untested[column] = False
        for branch, condition in enumerate(branch_conditions(sample, node)):
            self._bounds[column, HIGH if branch == 0 else LOW] = threshold
            below = Around(*_follow(*around, routes, branch, branches, shares[branch]))
            yield from self.walk(node.children.get(branch, empty), (*path, condition), below, order)
            self._bounds[column] = bounds
        self._untested[column] = untested

    def _chain(self, leaf: Subtree, path: LeafPath, around: Around, order: np.ndarray) -> Iterator[LeafRule]:
        label = leaf.label
        grafts = sorted(self._candidates(leaf, around, order), reverse=True)
        # A graft of the leaf's own class serves only to shield its region from weaker ones.
        while grafts and grafts[-1][-1] == label:
            grafts.pop()
        for _, column, side_or_value, threshold, graft_label in grafts:
            condition = self._condition(column, side_or_value, threshold)
            yield (*path, condition), graft_label
            path = (*path, ~condition)
        yield path, label

    def _candidates(self, leaf: Subtree, around: Around, order: np.ndarray) -> list[Candidate]:
        sample, label = self._sample, leaf.label
        support = (leaf.totals[label] + 1) / (leaf.totals.sum() + 2)
        found: list[Candidate] = []
        if not could_graft(sample.cases, around, label, support):
            return found
        if len(sample.numeric):
            self._inside[around.rows], self._near[around.rows] = around.inside, around.near
            found += on_numbers(sample.cases, order, self._bounds, self._inside, self._near, label, support)
            self._inside[around.rows] = self._near[around.rows] = 0
        if len(untested := np.flatnonzero(self._untested)):
            found += on_values(sample.cases, untested, around, support, self._table)
        return found

    def _condition(self, position: int, side_or_value: int, threshold: float) -> Condition:
        column = self._sample.columns[position]
        if column.values is not None:
            return OneOf(column.name, frozenset([column.values[side_or_value]]))
        bound = self._sample.scale(position).exact(threshold)
        return Threshold(column.name, "<=" if side_or_value == LOW else ">", bound)


@kernel
def _follow(
    rows: np.ndarray, inside: np.ndarray, near: np.ndarray, routes: np.ndarray, branch: int, gap: int, share: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `Around` one branch down, given its rows' `routes`. A gap takes the branch with its `share`."""
    kept_rows, kept_inside, kept_near = np.empty(len(rows), np.int64), np.empty(len(rows)), np.empty(len(rows))
    count = 0
    for index in range(len(rows)):
        if routes[index] == branch:
            kept_inside[count], kept_near[count] = inside[index], near[index]
        elif routes[index] == gap:
            kept_inside[count] = share * inside[index]
            kept_near[count] = inside[index] + share * (near[index] - inside[index])
        else:
            kept_inside[count], kept_near[count] = 0.0, inside[index]
        kept_rows[count] = rows[index]
        count += kept_near[count] > 0
    return kept_rows[:count], kept_inside[:count], kept_near[:count]
