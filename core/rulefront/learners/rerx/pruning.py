"""Pruning a network: zero ever more of its smallest input weights, while its ROC AUC holds up."""

import numpy as np

from rulefront.learners.rerx.network import EncodedRows, Network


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
        self._ranks = magnitudes.argsort(axis=None, kind="stable").argsort().reshape(magnitudes.shape)
        self._counts = sorted({percent * magnitudes.size // 100 for percent in range(100)})
        self._areas: dict[int, float] = {}

    def zeroed_within(self, auc_loss: float) -> int:
        """How many weights go before the first step that loses `auc_loss`."""
        zeroed = 0
        for count in self._counts[1:]:
            if self._area(0) - self._area(count) >= auc_loss:
                break
            zeroed = count
        return zeroed

    def pruned(self, zeroed: int) -> Network:
        hidden = self._network.hidden.copy()
        hidden[:, :-1][self._ranks < zeroed] = 0
        return Network(hidden, self._network.output)

    def _area(self, zeroed: int) -> float:
        if zeroed not in self._areas:
            self._areas[zeroed] = roc_auc(self.pruned(zeroed).probabilities(self._examples.inputs), self._examples.y)
        return self._areas[zeroed]
