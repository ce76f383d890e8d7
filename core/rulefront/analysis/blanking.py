"""Seeded blanking of values, and the three settings of Beck, Fürnkranz and Huynh (2024) that use it."""

import numpy as np

from rulefront.data.features import Features
from rulefront.errors import InputError

# For each setting, whether the training rows are blanked, and whether the test rows are.
SETTINGS = {"original": (False, False), "incomplete": (True, True), "mixed": (False, True)}


def blanked(features: Features, share: float, seed: int) -> Features:
    """A copy in which each cell is missing with probability `share`. `take` the training rows from it afterwards.

    The mask rests on the seed and the table's shape alone, and a greater share blanks the same cells and more.
    """
    if not 0 <= share <= 1:
        raise InputError(f"The share of values to blank must be from 0 to 1, not {share}.")
    return Features(features.columns, np.where(draws(features, seed) < share, np.nan, features.matrix))


def draws(features: Features, seed: int) -> np.ndarray:
    """For each cell, the share above which it is blanked."""
    return np.random.default_rng(seed).random(features.matrix.shape)
