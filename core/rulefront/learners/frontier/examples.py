"""What the trees are fitted to: the training rows and, to smooth a small table, rows invented near them."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Features
from rulefront.learners.training import Training

# By whether the ensemble labels them: how many rows are invented, and the share of their cells that come from other
# rows of the same class.
_INVENTED_ROWS, _BORROWED = {True: 6000, False: 2500}, {True: 0.15, False: 0.25}
# The standard deviation by which a number moves, as a share of its column's sorted values.
_JITTER = 0.05
_NOISY_ERROR = 0.04
# The error of one answer for all, with two classes of equal weight. The penalties are set against that.
_LEAST_AT_STAKE = 0.5


@dataclass(frozen=True, eq=False)
class Examples:
    """The first `real` are the training rows. Weights add up to 1 at most. An error costs its weight times `scale`."""

    features: Features
    y: np.ndarray
    weights: np.ndarray
    classes: int
    real: int
    scale: float = 1.0


def examples_for(training: Training, fidelity: bool, smoothing: int, taught: bool = False) -> Examples:
    """The invented rows stand for `smoothing` training rows, so they fade as a table grows.

    If `taught`, the ensemble labels them. Otherwise each keeps the class of the row that it was made from.
    """
    features, y, weights = training.features, training.y, training.weights
    classes = len(training.classes)
    if fidelity:
        # The class weights have shaped the ensemble already, and fidelity counts plain rows.
        y, weights = training.forest.predict(features), np.ones(len(y))
    shares = np.bincount(y, weights, classes) / len(y)
    # Under very uneven class weights, one answer for all errs on so little that no rule could earn its price.
    at_stake = 1 - shares.max() / shares.sum() if training.weighs_classes and not fidelity else 1.0
    scale = round(max(_LEAST_AT_STAKE / max(float(at_stake), 1e-6), 1.0), 6)
    if not smoothing:
        return Examples(features, y.astype(np.int64), weights / weights.sum(), classes, len(training), scale)
    random = np.random.default_rng(training.seed)
    invented, labels = invented_near(features, y, weights, random, _INVENTED_ROWS[taught], _BORROWED[taught])
    belief = training.forest.predict_proba(invented)
    if taught and not fidelity:
        # A model that was trained with other class weights leans another way, which this takes out.
        belief *= shares / belief.sum(axis=0).clip(min=1e-9)
        belief /= belief.sum(axis=1, keepdims=True)
        # An error on a row costs as much as its class leads by. Keeping rows by that chance needs no weights.
        labels, lead = belief.argmax(axis=1), np.diff(np.sort(belief, axis=1)[:, -2:]).ravel()
        kept = np.flatnonzero(random.random(len(lead)) * lead.max() < lead)
        added = np.full(len(kept), smoothing * lead.max() / len(lead))
        total = weights.sum() + smoothing
    else:
        labels = belief.argmax(axis=1) if fidelity else labels
        # A row survives as far as the ensemble believes its label, which thins out noise and unlikely mixtures.
        kept = np.flatnonzero(random.random(len(labels)) * belief.max() < belief[np.arange(len(labels)), labels])
        added = smoothing * shares[labels[kept]] / np.bincount(labels[kept])[labels[kept]]
        total = np.append(weights, added).sum()
    features = Features(features.columns, np.hstack([features.matrix, invented.matrix[:, kept]]))
    y = np.append(y, labels[kept]).astype(np.int64)
    return Examples(features, y, np.append(weights, added) / total, classes, len(training), scale)


def is_noisy(training: Training) -> bool:
    """Whether even the ensemble gets many training rows wrong. Where it does not, the rows' own labels teach best."""
    wrong = training.forest.predict(training.features) != training.y
    return bool(np.average(wrong, weights=training.weights) > _NOISY_ERROR)


def invented_near(
    features: Features, y: np.ndarray, weights: np.ndarray, random: np.random.Generator, rows: int, borrowed: float
) -> tuple[Features, np.ndarray]:
    """Copies of rows, drawn by weight, with some cells borrowed and all numbers moved a little; and their classes."""
    by_class, sizes = np.argsort(y, kind="stable"), np.bincount(y)
    ends = weights[by_class].cumsum()
    sources = by_class[ends.searchsorted((np.arange(rows) + 0.5) / rows * ends[-1])]
    labels, shape = y[sources], (len(features.columns), rows)
    donors = by_class[(sizes.cumsum() - sizes)[labels] + (random.random(shape) * sizes[labels]).astype(np.intp)]
    matrix = np.take_along_axis(features.matrix, np.where(random.random(shape) < borrowed, donors, sources), axis=1)
    for column, real, cells in zip(features.columns, features.matrix, matrix, strict=True):
        if not column.categorical:
            present = ~np.isnan(cells)
            cells[present] = _jittered(cells[present], np.sort(real[~np.isnan(real)]), random)
    return Features(features.columns, matrix), labels


def _jittered(cells: np.ndarray, ordered: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Moving by rank suits any scale, and gives only values that occur."""
    ranks = random.uniform(ordered.searchsorted(cells), ordered.searchsorted(cells, "right"))
    ranks += random.normal(0, _JITTER * len(ordered), len(cells))
    return ordered[ranks.astype(np.intp).clip(0, len(ordered) - 1)]
