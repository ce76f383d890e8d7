"""How good a rule is that matches p of the P rows of its class, and n of the N others."""

from dataclasses import dataclass

import numpy as np

MEASURES = ("precision", "laplace", "m_estimate")


@dataclass(frozen=True)
class Heuristic:
    """A regular one asks how pure the matched rows are; an inverted one, how purely negative the others are."""

    measure: str
    inverted: bool
    m: float

    def __call__(self, p: np.ndarray, n: np.ndarray, P: float, N: float) -> np.ndarray:
        right, wrong = (N - n, P - p) if self.inverted else (p, n)
        # The inverted m-estimate keeps the positive class's prior too.
        rows, prior = {"precision": (0, 0), "laplace": (2, 0.5), "m_estimate": (self.m, P / (P + N))}[self.measure]
        total = right + wrong + rows
        # Rounded, so that weighted counts which are level compare as level.
        return np.divide(right + rows * prior, total, out=np.zeros(np.shape(total)), where=total > 0).round(12)
