"""What Frontier's trees for amounts are fitted to, and the tests that they may use."""

from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from rulefront.data.extremes import bands
from rulefront.data.features import Features
from rulefront.ensembles.inputs import Input
from rulefront.learners.frontier.candidates import splits_by_gain
from rulefront.learners.frontier.cuts import Cuts
from rulefront.learners.frontier.examples import invented_near
from rulefront.learners.regressors.lessons import inputs_of, standard_amounts, standardiser
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition

_INVENTED_ROWS, _BORROWED, _BANDS = 3000, 0.15, 4
_BINS, _LINES_PER_NODE = 64, 24
# The cuts are sought on no more cells than this.
_MOST_CELLS = 600_000


@dataclass(frozen=True, eq=False)
class AmountExamples:
    """The first `real` are the training rows, whose amounts have variance 1. The weights add up to 1."""

    features: Features
    amounts: np.ndarray
    weights: np.ndarray
    real: int


def examples_for(training: Training, smoothing: int) -> AmountExamples:
    """Rows invented near the training rows get the ensemble's amounts, and together stand for `smoothing` rows."""
    features, amounts, weights = training.features, standard_amounts(training), training.cases
    if smoothing:
        random, (centre, scale) = np.random.default_rng(training.seed), standardiser(training)
        invented = invented_near(features, bands(amounts, _BANDS), weights, random, _INVENTED_ROWS, _BORROWED)[0]
        taught = ((training.forest.estimate(invented) - centre) / scale).clip(amounts.min(), amounts.max())
        features = Features(features.columns, np.hstack([features.matrix, invented.matrix]))
        amounts, weights = np.append(amounts, taught), np.append(weights, np.full(len(taught), smoothing / len(taught)))
    return AmountExamples(features, amounts, weights / weights.sum(), len(training))


def candidate_tests(examples: AmountExamples, training: Training) -> list[Condition]:
    """The best first. Cuts along a greedy tree take turns with the ensemble's splits. Alike tests count once."""
    own = _AmountCuts(examples, inputs_of(training)).by_gain(None, _LINES_PER_NODE)
    in_turn = chain.from_iterable(zip_longest(own, own, splits_by_gain(training.forest)))
    chosen: dict[bytes, Condition] = {}
    for test in filter(training.constraints.allows, filter(None, in_turn)):
        met = test.holds(training.features)
        if met.any() and not met.all():
            chosen.setdefault(np.packbits(met ^ met[0]).tobytes(), test)
    return list(chosen.values())


class _AmountCuts(Cuts):
    splits, decay = 20, 1

    def __init__(self, examples: AmountExamples, inputs: list[Input]) -> None:
        every = 1 + len(inputs) * len(examples.amounts) // _MOST_CELLS
        super().__init__(inputs, Features(examples.features.columns, examples.features.matrix[:, ::every]), _edges)
        self._amounts, self._weights = examples.amounts[::every], examples.weights[::every]
        # Numbered through all lines, so that one count serves them all.
        self._numbered = np.ascontiguousarray(self.bins.T) + _BINS * np.arange(len(self.lines))

    def best_cuts(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gain is the squared error that is saved."""
        bins, lines, weights = self._numbered[members].ravel(), len(self.lines), self._weights[members]
        offsets = self._amounts[members] - np.average(self._amounts[members], weights=weights)
        below, sums = (
            np.bincount(bins, each.repeat(lines), _BINS * lines).reshape(lines, _BINS).cumsum(axis=1)
            for each in (weights, weights * offsets)
        )
        both = below * (weights.sum() - below)
        gains = np.where(both > 1e-9 * weights.sum() ** 2, sums**2 * weights.sum() / both.clip(min=1e-30), 0).round(12)
        return gains.max(axis=1), gains.argmax(axis=1)


def _edges(cells: np.ndarray) -> np.ndarray:
    """Midpoints between neighbouring values: all of them, or those at the quantiles."""
    known = np.sort(cells[~np.isnan(cells)])
    steps = np.flatnonzero(known[1:] > known[:-1])
    if len(steps) >= _BINS:
        steps = np.unique(steps[steps.searchsorted(np.arange(1, _BINS) * len(known) // _BINS).clip(max=len(steps) - 1)])
    middles = known[steps] / 2 + known[steps + 1] / 2
    return np.where(middles < known[steps + 1], middles, known[steps])
