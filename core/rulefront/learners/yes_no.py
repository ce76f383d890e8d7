"""The yes/no features of a training table, and how many rows of each stratum meet them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rulefront.data.features import Column
from rulefront.ensembles.inputs import values_test
from rulefront.ensembles.rare_values import ValueGroups
from rulefront.kernels import kernel, popcount
from rulefront.learners.gaps import telling_gaps
from rulefront.learners.recoding import groups_of
from rulefront.learners.sharp_cuts import sharp_steps
from rulefront.learners.training import Training
from rulefront.learners.weights import WordLayout
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold

MOST_CUTS = 9
MOST_VALUES = 200


def yes_no_features(training: Training, gap_tests: bool = False) -> "YesNo":
    """A column whose gaps tell something offers `IS MISSING` and `IS PRESENT`.

    With `gap_tests`, any other with gaps also offers `IS MISSING`, which blanking a value turns true.
    """
    return training.shared(("yes/no features", gap_tests), lambda: YesNo(training, gap_tests))


class YesNo:
    """`x = a` for a category's values, and `x <= t` and `x > t` for a number's cuts: by column, then by value.

    A large category offers only its common values, and `x IN {a, b}` for sets of values that lean to one class.
    A feature is known by its position in `conditions`. Row sets are the bits of integers, but not in the order
    of `RowSets`: they follow a `WordLayout`, so that counting by stratum costs no more than counting.
    Make them with `rows`, `pack`, `members` and `everyone`. `totals` has each feature's rows by stratum.
    """

    def __init__(self, training: Training, gap_tests: bool) -> None:
        self.strata = training.strata
        self._layout = WordLayout(self.strata)
        self.everyone = int.from_bytes(self._layout.everyone.data, "little")
        self.members = [self.pack(training.y == label) for label in range(len(training.classes))]
        self.conditions: list[Condition] = []
        packed, everyone = bytearray(), self._layout.everyone.tobytes()
        for column, cells in zip(training.features.columns, training.features.matrix, strict=True):
            for condition, met in self._offers(column, cells, training, gap_tests):
                words = self._layout.pack(met, arranged=True).tobytes()
                if words != everyone:
                    self.conditions.append(condition)
                    packed += words
        self._words = np.frombuffer(packed, dtype=np.uint64).reshape(len(self), len(self._layout.everyone))
        self.totals = self.count([self.everyone])[0]

    def __len__(self) -> int:
        return len(self.conditions)

    def rows(self, feature: int) -> int:
        """The rows that have a feature."""
        return int.from_bytes(self._words[feature].data, "little")

    def pack(self, mask: np.ndarray) -> int:
        """The row set of a mask over the training rows."""
        return int.from_bytes(self._layout.pack(mask).data, "little")

    def count(self, row_sets: Sequence[int], among: np.ndarray | None = None) -> np.ndarray:
        """How many rows of each set have each feature, or each of `among`. Shape (sets, features, strata)."""
        among = np.arange(len(self)) if among is None else among
        return _count(self._as_words(row_sets), self._words, among, self._layout.starts)

    def weigh(self, row_sets: Sequence[int], among: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """p and n of each set's rows that have each feature, shape (sets, features, 2), and of all its rows."""
        sets = self._as_words(row_sets)
        counts = _count(sets, self._words, among, self._layout.starts)
        met = (counts.reshape(-1, len(sides)) @ sides).reshape(len(sets), len(among), 2)
        return met, self._by_stratum(sets) @ sides

    def sizes(self, rows: int) -> np.ndarray:
        """How many rows of each stratum a set has."""
        return self._by_stratum(self._as_words([rows]))[0]

    def sides(self, label: int) -> np.ndarray:
        """Shape (strata, 2): `counts @ sides` are the weights p and n of the rows in a class and outside it."""
        own = self.strata.labels == label
        return np.column_stack([own, ~own]) * self.strata.weights[:, None]

    def merits(self, label: int) -> np.ndarray:
        """Each feature's p - n on all rows, which orders features as their accuracy alone does."""
        # Rounded, so that weighted counts which are level compare as level.
        return (self.totals @ self.sides(label) @ (1, -1)).round(6)

    def rates(self, label: int) -> np.ndarray:
        """Shape (2, features): p/P and n/N, the shares of a class and of the other rows that have each feature."""
        sides = self.sides(label)
        return (self.totals @ sides / (self.strata.sizes @ sides)).T.round(12)

    def _as_words(self, row_sets: Sequence[int]) -> np.ndarray:
        width = self._words.shape[1]
        packed = b"".join([rows.to_bytes(8 * width, "little") for rows in row_sets])
        return np.frombuffer(packed, dtype=np.uint64).reshape(len(row_sets), width)

    def _by_stratum(self, sets: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.bitwise_count(sets), self._layout.starts[:-1], axis=1, dtype=float)

    def _offers(
        self, column: Column, cells: np.ndarray, training: Training, gap_tests: bool
    ) -> Iterator[tuple[Condition, np.ndarray]]:
        arranged = cells[self._layout.row_at]
        if column.values is None:
            for cut in _cuts(cells, None if training.as_published else training.y):
                yield Threshold(column.name, "<=", cut), arranged <= cut
                yield Threshold(column.name, ">", cut), arranged > cut
        else:
            groups = None if training.as_published else groups_of(training).get(column.name)
            codes = np.arange(len(column.values)) if groups is None else np.flatnonzero(groups.common)
            for code in _telling_codes(cells, codes, training):
                yield OneOf(column.name, frozenset([column.values[code]])), arranged == code
            for condition in () if groups is None else _value_sets(column, groups):
                yield condition, condition.holds(training.features)[self._layout.row_at]
        telling = not training.as_published and column.name in telling_gaps(training)
        if telling or (gap_tests and column.name in training.features.with_gaps):
            yield Missing(column.name), np.isnan(arranged)
        if telling:
            yield Missing(column.name, negated=True), ~np.isnan(arranged)


def _cuts(cells: np.ndarray, y: np.ndarray | None) -> list[float]:
    """Every midpoint between neighbouring values or, of too many, those above the deciles and where `y` changes."""
    known = np.sort(cells[~np.isnan(cells)])
    steps = np.flatnonzero(known[1:] > known[:-1])
    if len(steps) > MOST_CUTS:
        deciles = (np.arange(1, MOST_CUTS + 1) * len(known) - 1) // (MOST_CUTS + 1)
        # Nothing lies above a decile that is the greatest value, so it takes the midpoint below.
        chosen = steps.searchsorted(deciles).clip(max=len(steps) - 1).tolist()
        if y is not None:
            chosen += sharp_steps(np.append(known[steps], known[-1]), cells, y)
        steps = steps[sorted(set(chosen))]
    return [_midpoint(low, high) for low, high in zip(known[steps].tolist(), known[steps + 1].tolist(), strict=True)]


def _midpoint(low: float, high: float) -> float:
    """To four significant digits, or as many more as keep it near the middle."""
    middle = low / 2 + high / 2
    for digits in range(4, 18):
        cut = float(f"{middle:.{digits}g}")
        if low <= cut < high and abs(cut - middle) <= high / 4 - low / 4:
            return cut
    return low


def _value_sets(column: Column, groups: ValueGroups) -> list[Condition]:
    """For each class, the values that lean to it strongly, those that lean to it at all, and the opposite of each."""
    values, sets = np.array(column.values, dtype=object), []
    for label in np.unique(groups.band[groups.band >= 0] // 2).tolist():
        for inside in (groups.band == 2 * label + 1, groups.band // 2 == label):
            if inside.any() and not inside.all():
                own, others = values[inside].tolist(), values[~inside].tolist()
                # Unseen values go with the pooled ones. Without any, the shorter list will do.
                test = (
                    OneOf(column.name, frozenset(own)) if groups.pooled.any() else values_test(column.name, own, others)
                )
                assert isinstance(test, OneOf)
                sets += [replace(side, or_missing=False) for side in (test, ~test)]
    alone = {OneOf(column.name, frozenset([value])) for value in values[groups.common]}
    return [test for test in dict.fromkeys(sets) if test not in alone]


def _telling_codes(cells: np.ndarray, among: np.ndarray, training: Training) -> list[int]:
    """All of these values or, of too many, those whose share in some class most exceeds that outside it."""
    if len(among) <= MOST_VALUES:
        return among.tolist()
    known, values = np.isin(cells, among), among[-1] + 1
    codes, y = cells[known].astype(np.intp), training.y[known]
    overall, lead = np.bincount(codes, minlength=values), np.zeros(values)
    for label, size in enumerate(training.class_sizes):
        inside = np.bincount(codes[y == label], minlength=values)
        lead = np.maximum(lead, inside / size - (overall - inside) / (len(training) - size))
    return np.sort(among[np.argsort(-lead[among], kind="stable")[:MOST_VALUES]]).tolist()


@kernel
def _count(sets: np.ndarray, words: np.ndarray, among: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Shape (sets, among, strata), from `sets` (sets, words) and `words` (features, words) in one layout."""
    counts = np.empty((len(sets), len(among), len(starts) - 1))
    for place in range(len(among)):
        feature = words[among[place]]
        for index in range(len(sets)):
            rows = sets[index]
            for stratum in range(len(starts) - 1):
                total = 0
                # Unsigned positions spare the check for negative ones, which lets the loop be vectorised.
                for word in range(np.uint64(starts[stratum]), np.uint64(starts[stratum + 1])):
                    total += popcount(feature[word] & rows[word])
                counts[index, place, stratum] = total
    return counts
