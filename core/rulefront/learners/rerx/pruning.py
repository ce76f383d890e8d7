"""Pruning a network: zero ever more of its smallest input weights, while its ROC AUC holds up."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from rulefront.learners.rerx.network import EncodedRows, Network

_DECIMALS = 9


def roc_auc(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The mean one-against-rest area over the classes in `y`, or a half if there is but one.

    A curve asks for a hundred of these, and sorting values is several times quicker than ranking rows.
    """
    present = np.flatnonzero(np.bincount(y))
    if len(present) < 2:
        return 0.5
    areas = []
    for label in present[:1] if probabilities.shape[1] == 2 else present:
        scores, own = probabilities[:, label], y == label
        positives, negatives = np.sort(scores[own]), np.sort(scores[~own])
        beaten = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
        areas.append(beaten / (2 * len(positives) * len(negatives)))
    return float(sum(areas) / len(areas))


class PruningCurve:
    """The AUC with 0%, 1%, ... 99% of the input weights zeroed, worked out only as far as it is asked for."""

    def __init__(self, network: Network, examples: EncodedRows) -> None:
        self._network, self._examples = network, examples
        magnitudes = np.abs(network.hidden[:, :-1])
        self._smallest_first = magnitudes.argsort(axis=None, kind="stable")
        self._ranks = self._smallest_first.argsort().reshape(magnitudes.shape)
        self._counts = sorted({percent * magnitudes.size // 100 for percent in range(100)})
        self._areas: list[float] = []
        self._pending = self._each_area()

    def zeroed_within(self, auc_loss: float) -> int:
        """How many weights go before the first step that loses `auc_loss`."""
        for step in range(1, len(self._counts)):
            self._areas += islice(self._pending, max(step + 1 - len(self._areas), 0))
            if self._areas[0] - self._areas[step] >= auc_loss:
                return self._counts[step - 1]
        return self._counts[-1]

    def pruned(self, zeroed: int) -> Network:
        hidden = self._network.hidden.copy()
        hidden[:, :-1][self._ranks < zeroed] = 0
        return Network(hidden, self._network.output)

    def _each_area(self) -> Iterator[float]:
        """Each step takes its weights' share out of the units' totals, which spares it all the other weights."""
        network, (numbers, hot) = self._network, self._examples.inputs
        totals = network.totals(self._examples.inputs)
        # The one-hot inputs are numbered column by column.
        last_inputs = np.maximum.accumulate(hot.max(axis=0, initial=-1))
        for start, stop in pairwise([0, *self._counts]):
            for weight in self._smallest_first[start:stop].tolist():
                unit, place = divmod(weight, self._ranks.shape[1])
                if place < numbers.shape[1]:
                    totals[:, unit] -= network.hidden[unit, place] * numbers[:, place]
                elif (column := last_inputs.searchsorted(place)) < len(last_inputs):
                    totals[:, unit] -= network.hidden[unit, place] * (hot[:, column] == place)
            # Rows that differed only in what was taken out must tie again.
            yield roc_auc(network.probabilities_from(totals.round(_DECIMALS)), self._examples.y)
