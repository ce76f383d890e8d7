"""Tables unlike the study's: scikit-learn's bundled ones and generated ones, most of them with several classes."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from sklearn import datasets

Arrays = tuple[np.ndarray, np.ndarray]


def _waveform(seed: int) -> Arrays:
    """Breiman et al. (1984): each class mixes two of three triangular waves, under noise."""
    random = np.random.default_rng(seed)
    waves = np.maximum(6 - abs(np.arange(21) - np.array([[6], [14], [10]])), 0)
    y, mix = random.integers(3, size=2000), random.random((2000, 1))
    return mix * waves[[0, 0, 1]][y] + (1 - mix) * waves[[1, 2, 2]][y] + random.normal(size=(2000, 21)), y


def _led(seed: int) -> Arrays:
    """Breiman et al. (1984): a digit's seven segments, each wrong one time in ten, and 17 columns of noise."""
    random = np.random.default_rng(seed)
    segments = np.array([0x77, 0x12, 0x5D, 0x5B, 0x3A, 0x6B, 0x6F, 0x52, 0x7F, 0x7B])[:, None] >> np.arange(7) & 1
    y = random.integers(10, size=1000)
    return np.hstack([segments[y] ^ (random.random((1000, 7)) < 0.1), random.integers(2, size=(1000, 17))]), y


def _balance(_seed: int) -> Arrays:
    """Siegler (1976): which way a scale tips, given a weight and a distance on each side."""
    X = np.array(list(product(range(1, 6), repeat=4)))
    return X, np.sign(X[:, 0] * X[:, 1] - X[:, 2] * X[:, 3]) + 1


_MAKERS: dict[str, Callable[[int], Arrays]] = {
    "digits": lambda _seed: datasets.load_digits(return_X_y=True),
    "wine": lambda _seed: datasets.load_wine(return_X_y=True),
    "iris": lambda _seed: datasets.load_iris(return_X_y=True),
    "breast-cancer": lambda _seed: datasets.load_breast_cancer(return_X_y=True),
    "waveform": _waveform,
    "led": _led,
    "balance": _balance,
    "moons": lambda seed: datasets.make_moons(1000, noise=0.2, random_state=seed),
    "blobs-12": lambda seed: datasets.make_blobs(1500, 8, centers=12, cluster_std=3, random_state=seed),
    "clusters-6": lambda seed: datasets.make_classification(
        2000, 20, n_informative=7, n_classes=6, class_sep=1.5, random_state=seed
    ),
    "clusters-20": lambda seed: datasets.make_classification(
        5000, 16, n_informative=10, n_classes=20, n_clusters_per_class=1, class_sep=2, random_state=seed
    ),
}
FURTHER_TABLES = tuple(_MAKERS)


def further_table(name: str, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """A generated table is drawn anew for each seed."""
    X, y = _MAKERS[name](seed + 1)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y).map("class {:02d}".format)
