"""The list: again and again the purest candidate that is frequent enough among the rows still open."""

from dataclasses import dataclass

import numpy as np

from rulefront.learners.intrees.candidates import DECIMALS, Candidates, errors
from rulefront.learners.intrees.rows import BodyRows
from rulefront.learners.weights import heaviest

# For a list that must be shorter, the least frequencies to try. They are fixed, so that trials share their lists.
FREQUENCIES = tuple(np.geomspace(0.005, 0.5, 21).round(4).tolist())


@dataclass(frozen=True)
class RuleList:
    """If the list ends after n rules, `defaults[n]` is the class of Else and `right[n]` the weight it gets right."""

    rules: Candidates
    defaults: list[int]
    right: list[float]

    def __len__(self) -> int:
        return len(self.rules.labels)

    def cut(self, most: int) -> "RuleList":
        """The first rules, without those at the end that say what Else says."""
        size = min(most, len(self))
        default, right = self.defaults[size], self.right[size]
        while size and self.rules.labels[size - 1] == default:
            size -= 1
        return RuleList(self.rules.take(np.arange(size)), [*self.defaults[:size], default], [*self.right[:size], right])


def cover(candidates: Candidates, rows: BodyRows, min_frequency: float) -> RuleList:
    open_rows, left = rows.everyone, rows.weights_of(rows.everyone)
    majority = int(heaviest(left))
    chosen: list[int] = []
    defaults, right, decided_rightly = [majority], [left[majority]], 0.0
    frequent, lengths = np.arange(len(candidates.labels)), candidates.lengths
    while True:
        weights = rows.weights(candidates.bodies[frequent], open_rows)
        frequency = (weights.sum(axis=1) / len(rows)).round(DECIMALS)
        # Frequencies only fall, so a candidate that drops out stays out.
        stays = (frequency >= min_frequency) & weights.any(axis=1)
        if not stays.any():
            break
        frequent, weights, frequency = frequent[stays], weights[stays], frequency[stays]
        error = errors(weights, candidates.labels[frequent])
        purest = np.flatnonzero(error == error.min())
        best = purest[np.lexsort((lengths[frequent[purest]], -frequency[purest]))[0]]
        if error[best] >= errors(left[None], np.array(defaults[-1:]))[0]:
            break
        chosen.append(frequent[best])
        decided_rightly += weights[best, candidates.labels[chosen[-1]]]
        open_rows = open_rows & ~rows.matching(candidates.bodies[chosen[-1]])
        left = rows.weights_of(open_rows)
        defaults.append(int(heaviest(left)) if left.any() else majority)
        right.append(decided_rightly + left.max())
    return RuleList(candidates.take(np.array(chosen, dtype=np.intp)), defaults, right).cut(len(chosen))
