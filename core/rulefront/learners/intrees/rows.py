"""Counts the rows that many rule bodies match, class by class, on bitsets."""

from itertools import chain

import numpy as np

from rulefront.kernels import kernel, popcount
from rulefront.learners.training import Training
from rulefront.learners.weights import WordLayout
from rulefront.rules.conditions import Condition

# The number of the condition that every row meets, which fills a body's empty places.
BLANK = 0


class BodyRows:
    """A body is an array of condition numbers. A set of rows is the words of a `WordLayout`."""

    def __init__(self, sample: Training) -> None:
        self._sample = sample
        self._layout = WordLayout(sample.strata)
        self.everyone = self._layout.everyone
        self._meeting = self.everyone[None]
        self._numbers: dict[Condition, int] = {}
        self._conditions: list[Condition] = []

    def __len__(self) -> int:
        return len(self._sample)

    def numbered(self, bodies: list[tuple[Condition, ...]]) -> np.ndarray:
        new = [condition for condition in dict.fromkeys(chain(*bodies)) if condition not in self._numbers]
        self._numbers.update({condition: number for number, condition in enumerate(new, start=len(self._meeting))})
        self._conditions += new
        self._meeting = np.vstack([self._meeting, *(self._layout.pack(c.holds(self._sample.features)) for c in new)])
        table = np.full((len(bodies), max(map(len, bodies), default=1)), BLANK)
        for line, body in zip(table, bodies, strict=True):
            line[: len(body)] = [self._numbers[condition] for condition in body]
        return table

    def conditions(self, body: np.ndarray) -> list[Condition]:
        return [self._conditions[number - 1] for number in body.tolist() if number != BLANK]

    def matching(self, body: np.ndarray) -> np.ndarray:
        return np.bitwise_and.reduce(self._meeting[body])

    def weights(self, bodies: np.ndarray, within: np.ndarray) -> np.ndarray:
        """Of the rows `within`, the weight that each body matches. Shape (bodies, classes)."""
        return self._sample.strata.weigh(_counts(bodies, self._meeting, within, self._layout.starts))

    def weights_of(self, rows: np.ndarray) -> np.ndarray:
        return self.weights(np.full((1, 1), BLANK), rows)[0]


@kernel
def _counts(bodies: np.ndarray, meeting: np.ndarray, within: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Shape (bodies, strata), from `bodies` (bodies, places), `meeting` (conditions, words) and `within` (words,)."""
    counts = np.empty((len(bodies), len(starts) - 1), dtype=np.int64)
    matched = np.empty_like(within)
    for body in range(len(bodies)):
        for word in range(len(within)):
            matched[word] = within[word]
        for number in bodies[body]:
            if number != BLANK:
                met = meeting[number]
                for word in range(len(within)):
                    matched[word] &= met[word]
        for stratum in range(len(starts) - 1):
            total = 0
            for bits in matched[starts[stratum] : starts[stratum + 1]]:
                total += popcount(bits)
            counts[body, stratum] = total
    return counts
