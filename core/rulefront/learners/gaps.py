"""The columns in which being missing says something about the class."""

import numpy as np
from scipy.special import chdtrc

from rulefront.learners.training import Training

# Gaps that fall at random would only offer tests that fit by chance.
_SIGNIFICANCE = 0.01


def telling_gaps(training: Training) -> frozenset[str]:
    columns = training.features.with_gaps
    return training.shared("telling gaps", lambda: frozenset(name for name in columns if _tell(name, training)))


def _tell(column: str, training: Training) -> bool:
    """Pearson's test of whether the classes differ in their share of gaps. Gaps that mark classes exactly always do."""
    sizes = training.class_sizes
    gaps = np.bincount(training.y[np.isnan(training.features.column(column)[1])], minlength=len(sizes))
    share = gaps.sum() / len(training)
    if share == 1:
        return False
    statistic = ((gaps - share * sizes) ** 2 / sizes).sum() / (share * (1 - share))
    return bool(chdtrc(len(sizes) - 1, statistic) < _SIGNIFICANCE or ((gaps == 0) | (gaps == sizes)).all())
