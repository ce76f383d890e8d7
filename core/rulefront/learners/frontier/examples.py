"""What the trees are fitted to: the training rows and, to smooth a small table, rows invented near them."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Features
from rulefront.learners.training import Training

_INVENTED_ROWS = 6000
# The share of an invented row's cells that come from other rows of its class.
_BORROWED = 0.15
# The standard deviation by which a number moves, as a share of its column's sorted values.
_JITTER = 0.05


@dataclass(frozen=True, eq=False)
class Examples:
    """The first `real` are the training rows. Weights add up to 1."""

    features: Features
    y: np.ndarray
    weights: np.ndarray
    classes: int
    real: int


def examples_for(training: Training, fidelity: bool, smoothing: int) -> Examples:
    """The ensemble labels the invented rows. They stand for `smoothing` real ones, so they fade as a table grows."""
    features, y, weights = training.features, training.y, training.weights
    classes = len(training.classes)
    if fidelity:
        # The class weights have shaped the ensemble already, and fidelity counts plain rows.
        y, weights = training.forest.predict(features), np.ones(len(y))
    if smoothing:
        random = np.random.default_rng(training.seed)
        invented = _invent(features, y, weights, random)
        belief = training.forest.predict_proba(invented)
        if not fidelity:
            # A model that was trained with other class weights leans another way, which this takes out.
            belief *= np.bincount(y, weights, classes) / belief.sum(axis=0).clip(min=1e-9)
            belief /= belief.sum(axis=1, keepdims=True)
        # The surer the ensemble, the more an error on the row costs. Keeping rows by that chance needs no weights.
        ranked = np.sort(belief, axis=1)
        lead = np.ones(len(belief)) if fidelity else ranked[:, -1] - ranked[:, -2]
        kept = np.flatnonzero(random.random(len(lead)) * lead.max() < lead)
        weights = np.append(weights, np.full(len(kept), smoothing * lead.max() / _INVENTED_ROWS))
        features = Features(features.columns, np.hstack([features.matrix, invented.matrix[:, kept]]))
        y = np.append(y, belief[kept].argmax(axis=1))
    return Examples(features, y.astype(np.int64), weights / (len(training) + smoothing), classes, len(training))


def _invent(features: Features, y: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> Features:
    """Copies of rows, drawn by weight, with some cells borrowed and all numbers moved a little."""
    by_class, sizes = np.argsort(y, kind="stable"), np.bincount(y)
    ends = weights[by_class].cumsum()
    sources = by_class[ends.searchsorted((np.arange(_INVENTED_ROWS) + 0.5) / _INVENTED_ROWS * ends[-1])]
    labels, shape = y[sources], (len(features.columns), _INVENTED_ROWS)
    donors = by_class[(sizes.cumsum() - sizes)[labels] + (random.random(shape) * sizes[labels]).astype(np.intp)]
    matrix = np.take_along_axis(features.matrix, np.where(random.random(shape) < _BORROWED, donors, sources), axis=1)
    for column, real, cells in zip(features.columns, features.matrix, matrix, strict=True):
        if not column.categorical:
            present = ~np.isnan(cells)
            cells[present] = _jittered(cells[present], np.sort(real[~np.isnan(real)]), random)
    return Features(features.columns, matrix)


def _jittered(cells: np.ndarray, ordered: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Moving by rank suits any scale, and gives only values that occur."""
    ranks = random.uniform(ordered.searchsorted(cells), ordered.searchsorted(cells, "right"))
    ranks += random.normal(0, _JITTER * len(ordered), len(cells))
    return ordered[ranks.astype(np.intp).clip(0, len(ordered) - 1)]
