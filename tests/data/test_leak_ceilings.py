"""The shortcut in the search for leaks passes over no column that would be named."""

import numpy as np

from rulefront.data.leaks import _ceilings, _score_alone


def test_no_column_scores_above_its_ceiling():
    spared = 0
    for random in map(np.random.default_rng, range(40)):
        y = np.repeat(np.arange(classes := random.integers(2, 5)), random.integers(3, 80, classes))
        told = np.where(random.random(len(y)) < random.random() / 2, random.permutation(y), y).astype(float)
        noise = random.random(len(y))
        matrix = np.array([told, told > 0, told * noise, np.where(noise < 0.3, np.nan, told), told * 0, told * np.nan])
        for cells, ceiling in zip(matrix, _ceilings(matrix, y), strict=True):
            assert max(_score_alone(cells, categorical, y) for categorical in (False, True)) <= ceiling + 1e-9
            spared += ceiling < 0.9
    assert spared > 80
