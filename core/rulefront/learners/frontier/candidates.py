"""The tests that trees may use: the ensemble's splits, and the best cuts of each column along a greedy tree."""

from collections.abc import Iterator
from itertools import chain, zip_longest

import numpy as np

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import inputs_for
from rulefront.kernels import kernel
from rulefront.learners.frontier.cuts import Cuts
from rulefront.learners.frontier.examples import Examples
from rulefront.learners.sharp_cuts import sharp_steps
from rulefront.rules.conditions import Condition

# Each class needs tests of its own, but the search takes time by the square of their number.
_TESTS_PER_CLASS, _MOST_TESTS = 32, 128
# A cut where the class changes finds a sharp boundary exactly. One at a quantile serves where that would leave too few
# rows for a rule. With the 20 sharp steps, they must fit in a byte.
_CLASS_CHANGES, _QUANTILES = 128, 64


def candidate_tests(examples: Examples, forest: Forest, as_published: bool = False) -> list[Condition]:
    """The two sources take turns. Tests that part the training rows alike count once."""
    real = Features(examples.features.columns, examples.features.matrix[:, : examples.real])
    cuts = _GiniCuts(examples, real, as_published)
    most = min(_TESTS_PER_CLASS * examples.classes, _MOST_TESTS)
    in_turn = chain.from_iterable(zip_longest(cuts.by_gain(most, most), splits_by_gain(forest)))
    chosen: dict[bytes, Condition] = {}
    for test in filter(None, chain(in_turn, cuts.all())):
        met = test.holds(real)
        if met.any() and not met.all():
            chosen.setdefault(np.packbits(met ^ met[0]).tobytes(), test)
        if len(chosen) == most:
            break
    return list(chosen.values())


def splits_by_gain(forest: Forest) -> list[Condition]:
    return [forest.tests[index] for index in np.argsort(-forest.gains_by_test, kind="stable")]


class _GiniCuts(Cuts):
    splits, decay = 40, 0.5

    def __init__(self, examples: Examples, real: Features, as_published: bool) -> None:
        y, weights = examples.y[: len(real)], examples.weights[: len(real)] * len(real)
        inputs = inputs_for(real, y, weights, "whole", as_published=as_published)
        super().__init__(inputs, examples.features, lambda cells: _edges(cells[: len(real)], y, as_published))
        self._examples, self._sizes = examples, np.array([len(edges) + 1 for _, edges, _ in self.lines])

    def best_cuts(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        examples = self._examples
        return _best_cuts(self.bins, self._sizes, members, examples.y, examples.weights, examples.classes)

    def all(self) -> Iterator[Condition | None]:
        """Every cut, so that a table with few of them is searched in full."""
        for cut in range(self._sizes.max() - 1):
            yield from (self.test(line, cut) for line in np.flatnonzero(cut < self._sizes - 1).tolist())


def _edges(cells: np.ndarray, y: np.ndarray, as_published: bool) -> np.ndarray:
    """Upper ends of bins, midway between values. The infinite ends part the gaps from all values."""
    present = ~np.isnan(cells)
    values, places, counts = np.unique(cells[present], return_inverse=True, return_counts=True)
    lower = np.arange(len(values) - 1)
    if len(values) > _CLASS_CHANGES:
        changes = _class_changes(places, y[present])
        spread = np.linspace(0, len(changes) - 1, min(len(changes), _CLASS_CHANGES)).round().astype(np.intp)
        quantiles = counts.cumsum().searchsorted(np.arange(1, _QUANTILES) * len(places) // _QUANTILES, side="right")
        lower = np.union1d(changes[spread], quantiles.clip(max=len(values) - 2))
        # In a noisy column the class changes everywhere, and an even spread of those cuts misses a sharp boundary.
        if len(changes) > _CLASS_CHANGES and not as_published:
            lower = np.union1d(lower, np.array(sharp_steps(values, cells, y), dtype=np.intp))
    return np.concatenate([[-np.inf], values[lower] / 2 + values[lower + 1] / 2, [np.inf]])


def _class_changes(places: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The values whose rows, with those of the next value, are of more than one class."""
    some_class = np.empty(places.max() + 1, y.dtype)
    some_class[places] = y
    mixed = np.bincount(places, y != some_class[places]) > 0
    return np.flatnonzero(mixed[:-1] | mixed[1:] | (some_class[:-1] != some_class[1:]))


@kernel
def _best_cuts(
    bins: np.ndarray, sizes: np.ndarray, members: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """By input, the greatest fall in Gini impurity among these examples, and the last bin below that cut.

    `bins` is (inputs, examples), `sizes` has the bins of each input, and `y` and `weights` are (examples,).
    """
    gains, cuts = np.zeros(len(bins)), np.zeros(len(bins), np.int64)
    total, whole = np.zeros(classes), 0.0
    for member in members:
        total[y[member]] += weights[member]
        whole += weights[member]
    for source in range(len(bins)):
        below = np.zeros((sizes[source], classes))
        for member in members:
            below[bins[source, member], y[member]] += weights[member]
        for cut in range(sizes[source] - 1):
            size = 0.0
            for label in range(classes):
                below[cut + 1, label] += below[cut, label]
                size += below[cut, label]
            if min(size, whole - size) > 1e-9 * whole:
                gain = 0.0
                for label in range(classes):
                    gain += (below[cut, label] - total[label] * size / whole) ** 2 * whole / (size * (whole - size))
                # Peeling one of many classes off gains as much as halving them, but leads to a long chain.
                gain *= 1 + 1e-7 * size * (whole - size) / whole**2
                if gain > gains[source] + 1e-15:
                    gains[source], cuts[source] = gain, cut
    return gains, cuts
