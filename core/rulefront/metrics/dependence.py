"""How much less some rows tell because they come in groups."""

import numpy as np


def deviations(values: np.ndarray, y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """What each group adds to the sum of `values` (rows, lines), beyond what rows of its classes add on average.

    Groups are independent, so the products of these give the variances and covariances of the sums.
    """
    sizes = np.bincount(y)
    means = np.zeros((len(sizes), values.shape[1]))
    np.add.at(means, y, values)
    centred = values - (means / np.maximum(sizes, 1)[:, None])[y]
    if groups is None:
        return centred
    distinct, group = np.unique(groups, return_inverse=True)
    sums = np.zeros((len(distinct), values.shape[1]))
    np.add.at(sums, group, centred)
    return sums


def design_effect(outcome: np.ndarray, y: np.ndarray, groups: np.ndarray | None) -> float:
    """By how many times the groups raise the variance of `outcome`'s mean over the classes (Kish 1965). At least 1."""
    if groups is None:
        return 1.0
    values = (outcome / np.bincount(y)[y])[:, None]
    together, alone = ((deviations(values, y, each) ** 2).sum() for each in (groups, None))
    count = len(np.unique(groups))
    # Without any variation to go by, a group counts as one row.
    if alone < 1e-15 or count == 1:
        return len(y) / count
    return max(float(together / alone * count / (count - 1)), 1.0)
