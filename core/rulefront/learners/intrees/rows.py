"""Counts the rows that many rule bodies match, class by class, on bitsets."""

from collections.abc import Iterable

import numpy as np

from rulefront.kernels import kernel, popcount
from rulefront.learners.class_sample import ClassSample
from rulefront.rules.conditions import Condition

# The number of the condition that every row meets, which fills a body's empty places.
BLANK = 0


class Rows:
    """A body is an array of condition numbers. Each class starts a new word of the bitsets."""

    def __init__(self, sample: ClassSample) -> None:
        self._sample = sample
        sizes = np.bincount(sample.y)
        self._starts = np.append(0, np.cumsum(-(-sizes // 64)))
        self._bit_of_row = np.arange(len(sample)) + (64 * self._starts[:-1] - (np.cumsum(sizes) - sizes))[sample.y]
        self.everyone = self._packed(np.ones(len(sample), dtype=bool))
        self._meeting = self.everyone[None]
        self._numbers: dict[Condition, int] = {}
        self._conditions: list[Condition] = []
        self.class_weights = sample.class_weights

    def __len__(self) -> int:
        return len(self._sample)

    def numbered(self, bodies: list[tuple[Condition, ...]]) -> np.ndarray:
        self._learn(condition for body in bodies for condition in body)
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
        return _counts(bodies, self._meeting, within, self._starts) * self.class_weights

    def weights_of(self, rows: np.ndarray) -> np.ndarray:
        return self.weights(np.full((1, 1), BLANK), rows)[0]

    def _learn(self, conditions: Iterable[Condition]) -> None:
        new = [condition for condition in dict.fromkeys(conditions) if condition not in self._numbers]
        self._numbers.update({condition: number for number, condition in enumerate(new, start=len(self._meeting))})
        self._conditions += new
        self._meeting = np.vstack([self._meeting, *(self._packed(c.holds(self._sample.features)) for c in new)])

    def _packed(self, mask: np.ndarray) -> np.ndarray:
        bits = np.zeros(64 * self._starts[-1], dtype=bool)
        bits[self._bit_of_row] = mask
        return np.packbits(bits, bitorder="little").view("<u8")


@kernel
def _counts(bodies: np.ndarray, meeting: np.ndarray, within: np.ndarray, starts: np.ndarray) -> np.ndarray:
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
        for label in range(len(starts) - 1):
            total = 0
            for bits in matched[starts[label] : starts[label + 1]]:
                total += popcount(bits)
            counts[body, label] = total
    return counts
