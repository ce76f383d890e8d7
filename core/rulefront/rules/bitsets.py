"""Sets of rows as the bits of Python integers."""

from collections.abc import Iterable

import numpy as np

from rulefront.data.features import Features
from rulefront.rules.conditions import AllOf, AnyOf, Premise

_MOST_BITS_KEPT = 8 * 2**25


def to_bits(mask: np.ndarray) -> int:
    """Row i is bit i."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, rows: int) -> np.ndarray:
    packed = np.frombuffer(bits.to_bytes((rows + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=rows, bitorder="little").view(bool)


class RowSets:
    """The rows of one table that meet each premise, worked out once and shared by all rule sets."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.everyone = (1 << len(features)) - 1
        self._known: dict[Premise, int] = {}
        self._most_known = _MOST_BITS_KEPT // max(len(features), 1)

    def __len__(self) -> int:
        return len(self.features)

    def meeting(self, premise: Premise) -> int:
        bits = self._known.get(premise)
        if bits is None:
            if len(self._known) >= self._most_known:
                self._known.clear()
            bits = self._known[premise] = self._work_out(premise)
        return bits

    def meeting_all(self, premises: Iterable[Premise]) -> int:
        bits = self.everyone
        for premise in premises:
            bits &= self.meeting(premise)
        return bits

    def mask(self, premises: Iterable[Premise]) -> np.ndarray:
        return to_mask(self.meeting_all(premises), len(self))

    def left_by(self, premises: Iterable[Premise]) -> np.ndarray:
        """A mask of the rows that meet none of them."""
        left = np.ones(len(self), dtype=bool)
        for premise in premises:
            left &= ~self.mask([premise])
        return left

    def _work_out(self, premise: Premise) -> int:
        if isinstance(premise, AllOf):
            return self.meeting_all(premise.parts)
        if isinstance(premise, AnyOf):
            bits = 0
            for part in premise.parts:
                bits |= self.meeting(part)
            return bits
        return to_bits(premise.holds(self.features))
