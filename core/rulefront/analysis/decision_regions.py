"""What a rule set decides across the plane of two columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Features
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.ruleset import RuleSet

_MOST_CATEGORIES = 12
_MOST_CUTS = 30
_SMOOTH_CELLS = 24
BACKGROUND_ROWS = 100


@dataclass(frozen=True, eq=False)
class AxisScale:
    """A column laid along an axis. The first cell, between the first two `edges`, is for missing values.

    `probes` has a value of the column for each cell, and `places` where each row is drawn: NaN for a special code or a
    category that has no cell. `names` are the categories at 0, 1, ...; numbers stand at their own value.
    """

    column: str
    edges: np.ndarray
    probes: np.ndarray
    places: np.ndarray
    names: tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Regions:
    """By (up, across) cell: the class that most rows would get there, and the share that would.

    The class is a position in the rows' classes, or one past the last for "undecided". Where rules give amounts,
    all rows are of one class, and `amount` has the mean of what they would get.
    """

    label: np.ndarray
    share: np.ndarray
    amount: np.ndarray | None = None


def scale_of(name: str, features: Features, rulesets: Sequence[RuleSet]) -> AxisScale:
    """One scale serves all the sets, with an edge at each of their thresholds."""
    column, cells = features.column(name)
    tests = [condition for ruleset in rulesets for condition in ruleset.conditions if condition.column == name]
    is_code = np.isin(cells, list(column.codes))
    known = cells[~np.isnan(cells) & ~is_code]
    jitter = np.random.default_rng(features.positions[name]).uniform(-0.35, 0.35, len(cells))
    if column.values is None:
        smooth = any(ruleset.way.varies_along(name) for ruleset in rulesets)
        edges = _number_edges(known, [test.value for test in tests if isinstance(test, Threshold)], smooth)
        probes, places, names = edges[:-1] / 2 + edges[1:] / 2, cells.clip(edges[0], edges[-1]), None
        places[is_code] = np.nan
        band = (edges[-1] - edges[0]) / 7
    else:
        tested = {value for test in tests if isinstance(test, OneOf) for value in test.values}
        counts = np.bincount(known.astype(np.intp), minlength=len(column.values))
        ranked = np.lexsort((-counts, np.array([value not in tested for value in column.values])))
        probes = np.sort(ranked[:_MOST_CATEGORIES]).astype(float)
        edges, band = np.arange(len(probes) + 1) - 0.5, 1.0
        places = np.where(np.isin(cells, probes), probes.searchsorted(cells) + jitter, np.nan)
        names = tuple(column.values[int(code)] for code in probes)
    places = np.where(np.isnan(cells), edges[0] - band * (0.5 + jitter), places)
    return AxisScale(name, np.r_[edges[0] - band, edges], np.r_[np.nan, probes], places, names)


def regions(ruleset: RuleSet, rows: LabelledRows, across: AxisScale, up: AxisScale) -> Regions:
    """A sample of the rows is moved to each cell in turn, keeping its other values."""
    features = rows.features.only(dict.fromkeys([across.column, up.column, *ruleset.columns]))
    alone = len(features.columns) == 2
    sample = np.random.default_rng(0).permutation(len(rows))[: 1 if alone else BACKGROUND_ROWS]
    matrix = np.tile(features.matrix[:, sample], len(across.probes))
    matrix[0] = np.repeat(across.probes, len(sample))
    positions, undecided, lines = rows.positions_of(ruleset), len(rows.classes), []
    amounts = []
    for probe in up.probes:
        matrix[1] = probe
        decisions = ruleset.decide(Features(features.columns, matrix))
        if decisions.amounts is not None:
            amounts.append(decisions.amounts[0].reshape(len(across.probes), -1).mean(axis=1))
        given = positions[decisions.label]
        if decisions.answered is not None:
            given = np.where(decisions.answered, given, undecided)
        lines.append(np.eye(undecided + 1)[given].reshape(len(across.probes), len(sample), -1).mean(axis=1))
    return Regions(np.argmax(lines, axis=2), np.max(lines, axis=2), np.array(amounts) if amounts else None)


def _number_edges(known: np.ndarray, thresholds: Sequence[float], smooth: bool) -> np.ndarray:
    """A few outliers would squash all other rows, so the scale ends short of them."""
    cuts = np.unique(thresholds)
    ends = np.r_[np.quantile(known, [0.005, 0.995]) if len(known) else [0.0], cuts]
    margin = np.ptp(ends) * 0.04 or max(abs(ends[0]) * 0.04, 0.5)
    if len(cuts) > _MOST_CUTS:
        cuts = np.quantile(cuts, np.linspace(0, 1, _MOST_CUTS), method="nearest")
    return np.union1d(np.linspace(ends.min() - margin, ends.max() + margin, _SMOOTH_CELLS + 1 if smooth else 2), cuts)
