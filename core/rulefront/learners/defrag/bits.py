"""The ensemble's most telling tests, and the training rows as the sides that they take."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.learners.fbt.grid import distinct_rows
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold, without_needless_gaps


class Patterns(NamedTuple):
    """Rows that agree in class and on every test are one pattern, with the sum of their weights.

    `table` is (patterns, tests + classes): 1 for each test that is met, and for the class.
    """

    table: np.ndarray
    weights: np.ndarray
    tests: int


def ranked_tests(forest: Forest, features: Features) -> list[Condition]:
    """Each distinct split once: in turn the next by total gain, and the next by number of uses.

    Gain alone heaps near-equal thresholds on one column. Use alone favours columns of few values, and the idle
    splits of late boosting rounds.
    """
    inner = forest.test >= 0
    by_test = [np.bincount(forest.test[inner], weights, len(forest.tests)) for weights in (forest.gain[inner], None)]
    gains: dict[Condition, float] = defaultdict(float)
    uses: dict[Condition, float] = defaultdict(float)
    for test, gain, count in zip(forest.tests, *(figures.tolist() for figures in by_test), strict=True):
        upper = test.op in (">", ">=") if isinstance(test, Threshold) else not test.negated
        split = without_needless_gaps(test if upper else ~test, features.with_gaps)
        gains[split] += gain
        uses[split] += count
    by_gain = sorted(gains, key=lambda test: (-gains[test], features.positions[test.column], _place(test)))
    by_use = sorted(by_gain, key=lambda test: -uses[test])
    return list(dict.fromkeys(chain.from_iterable(zip(by_gain, by_use, strict=True))))


def patterns_of(sample: Training, tests: Sequence[Condition]) -> Patterns:
    classes = sample.y == np.arange(len(sample.classes))[:, None]
    table = np.vstack([*(test.holds(sample.features) for test in tests), classes]).T
    first, pattern_of = distinct_rows(np.packbits(table, axis=1))
    strata = sample.strata
    weights = np.bincount(pattern_of, strata.relative[strata.of_row]) * strata.class_means[sample.y[first]]
    return Patterns(table[first].astype(float), weights, len(tests))


def _place(test: Condition) -> tuple:
    if isinstance(test, Missing):
        return (2,)
    return (1, sorted(test.values), test.or_missing) if isinstance(test, OneOf) else (0, test.value, test.or_missing)
