import numpy as np
import pytest

from rulefront import InputError
from rulefront.validation.design import Design, protocol_splits
from rulefront.validation.stratified import Stratified

Y = np.repeat([0, 1, 2, 3], [700, 300, 2, 1])


def stratified_split(y, seed):
    return Design(seed=seed).split(Stratified(y))


def test_each_class_is_split_60_20_20_and_rare_ones_reach_training():
    split = stratified_split(Y, seed=0)
    parts = (split.train, split.validation, split.test)
    assert [np.bincount(Y[part], minlength=4).tolist() for part in parts] == [
        [420, 180, 1, 1],
        [140, 60, 0, 0],
        [140, 60, 0, 0],
    ]
    # The class of two rows cannot be both judged and tested, so one of them is left out.
    assert len(set(np.concatenate(parts))) == len(Y) - 1
    assert list(stratified_split(Y, seed=0).test) == list(split.test) != list(stratified_split(Y, seed=1).test)


def test_folds_share_their_test_rows_and_hold_each_other_row_out_once():
    splits = protocol_splits(Stratified(Y), seed=3, folds=10)
    assert len({split.test.tobytes() for split in splits}) == 1
    held_out = np.concatenate([split.validation for split in splits])
    assert len(set(held_out)) == len(held_out) == 800
    for split in splits:
        assert np.bincount(Y[split.validation]).tolist() == [56, 24]
        assert set(Y[split.train]) == {0, 1, 2, 3}
        assert sorted([*split.train, *split.validation, *split.test]) == list(range(len(Y)))


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="too few rows"):
        stratified_split(np.array([0, 0, 1, 1]), seed=0)
