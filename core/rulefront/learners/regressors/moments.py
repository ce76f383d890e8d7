"""Frontier's look two levels ahead, for squared error: from sums over the examples that meet each pair of tests."""

from collections.abc import Sequence

import numpy as np

from rulefront.learners.frontier.lookahead import NOISE, Lookahead
from rulefront.learners.frontier.table import slots_of
from rulefront.learners.regressors.examples import AmountExamples
from rulefront.rules.conditions import Condition


class Moments:
    """Branch 2t holds where test t does, and branch 2t + 1 elsewhere.

    A node's sums have shape (4, tests + 1, tests + 1), where everyone meets the last test: of the real rows, the
    weights, the weighted amounts, and, in the last line only, their squares.
    """

    def __init__(self, examples: AmountExamples, tests: Sequence[Condition], min_rows: int) -> None:
        self._met = np.array([*(test.holds(examples.features) for test in tests), np.ones(len(examples.amounts), bool)])
        self._cells = np.ascontiguousarray(self._met.T, dtype=float)
        # With no amount below zero, each sum is a matrix times itself, which takes half the work.
        amounts = examples.amounts - examples.amounts.min()
        self._roots, self._squares = (
            np.sqrt([examples.weights, examples.weights * amounts]),
            examples.weights * amounts**2,
        )
        self._real, self._min_rows, self._slots = examples.real, min_rows, slots_of(tests)
        self._known: dict[frozenset[int], np.ndarray] = {}

    @property
    def root_error(self) -> float:
        _, weight, amount, square = self._sums(())[:, -1, -1]
        return float(square - amount**2 / weight)

    def look_ahead(self, path: tuple[int, ...], levels: int) -> Lookahead:
        sums, tests = self._sums(path), len(self._met) - 1
        by_branch = np.stack([sums[:3, :-1], sums[:3, -1:] - sums[:3, :-1]], axis=2).reshape(3, 2 * tests, tests + 1)
        squares = np.column_stack([sums[3, -1, :-1], sums[3, -1, -1] - sums[3, -1, :-1]]).ravel()
        reached, inside = by_branch[:, :, -1], by_branch[:, :, :-1]
        outside = reached[:, :, None] - inside
        allowed = (reached[0].reshape(tests, 2).min(axis=1) >= self._min_rows).repeat(2)
        error = np.where(allowed, squares - _explained(reached), 0).clip(min=0)
        price = np.where(np.isin(self._slots, self._slots[list(path)]), 0, 1 / self._real)
        splits = squares[:, None] - _explained(inside) - _explained(outside)
        fit = (np.minimum(inside[0], outside[0]) >= self._min_rows) & (splits < error[:, None] - NOISE) & (levels > 1)
        splits = np.where(fit, splits.round(12), np.inf)
        # A second bound on the same side of a column only replaces the first.
        prices = np.where(self._slots[:, None] == self._slots, 0, price)
        added = inside[0] * prices[:, ::2] + outside[0] * prices[:, 1::2]
        left = error + np.minimum(error, splits.min(axis=1, initial=np.inf))
        promise = np.where(allowed[::2], left.reshape(tests, 2).sum(axis=1), np.inf)
        return Lookahead(promise, error, reached[0] * price, np.zeros(2 * tests, bool), *_unbeaten(splits, added))

    def _sums(self, path: tuple[int, ...]) -> np.ndarray:
        """The larger side of a split is what the smaller leaves of their parent."""
        if (key := frozenset(path)) not in self._known:
            above = np.all(
                [self._met[-1], *(self._met[branch // 2] ^ bool(branch % 2) for branch in path[:-1])], axis=0
            )
            rows = np.flatnonzero(above & (self._met[path[-1] // 2] ^ bool(path[-1] % 2)) if path else above)
            if path and 2 * len(rows) > np.count_nonzero(above):
                self._known[key] = self._sums(path[:-1]) - self._sums((*path[:-1], path[-1] ^ 1))
            else:
                self._known[key] = self._summed(rows)
        return self._known[key]

    def _summed(self, rows: np.ndarray) -> np.ndarray:
        cells, sums = self._cells[rows], np.zeros((4, len(self._met), len(self._met)))
        scaled = (cells * roots[rows, None] for roots in self._roots)
        for layer, matrix in zip(sums, (cells[: rows.searchsorted(self._real)], *scaled), strict=False):
            layer[:] = matrix.T @ matrix
        sums[3, -1] = self._squares[rows] @ cells
        return sums


def _explained(sums: np.ndarray) -> np.ndarray:
    """What giving some examples their mean takes off the sum of their squares."""
    return sums[2] ** 2 / sums[1].clip(min=NOISE)


def _unbeaten(errors: np.ndarray, creps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each branch's second splits (branches, tests), those that no other beats on both counts, as in `Lookahead`."""
    order = errors.argsort(axis=1, kind="stable")
    errors, creps = np.take_along_axis(errors, order, 1), np.take_along_axis(creps, order, 1)
    kept = np.isfinite(errors)
    kept[:, 1:] &= creps[:, 1:] < np.minimum.accumulate(creps, axis=1)[:, :-1] - NOISE
    return kept.sum(axis=1), np.column_stack([order[kept], errors[kept], creps[kept]])
