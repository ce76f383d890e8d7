"""What every way to divide rows promises, on seeded random tables, and what each adds to that."""

import numpy as np
import pytest

from rulefront import InputError
from rulefront.validation.chronological import Chronological
from rulefront.validation.design import Design, protocol_splits, suits_cross_validation
from rulefront.validation.grouped import Grouped
from rulefront.validation.stratified import Stratified

SPLITTERS = {
    "stratified": lambda y, groups, times: Stratified(y),
    "grouped": lambda y, groups, times: Grouped(y, groups),
    "chronological": lambda y, groups, times: Chronological(y, times),
    "both": lambda y, groups, times: Chronological(y, times, groups),
}


def drawn(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(300, 900))
    y = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    return y, random.integers(0, rows // random.integers(2, 6), rows), random.integers(0, 40, rows).astype(float)


def pairs(name, seed, folds):
    """Each set of rows to learn from, with the rows that it is checked on."""
    splitter, design = SPLITTERS[name](*drawn(seed)), Design(folds=folds, seed=seed)
    partition = design.partition(splitter, split := design.split(splitter))
    checks = [(fold.kept, fold.held_out) for fold in partition.folds or [partition.tuning]]
    return [*checks, (np.union1d(partition.final.kept, partition.judged), split.test)]


@pytest.mark.parametrize("folds", [0, 5])
@pytest.mark.parametrize("name", SPLITTERS)
def test_no_row_is_learned_and_checked_and_every_class_is_learned(name, folds):
    for seed in range(20):
        y, checks = drawn(seed)[0], pairs(name, seed, folds)
        held_out = np.concatenate([rows for _, rows in checks])
        assert len(set(held_out)) == len(held_out)
        for kept, rows in checks:
            assert len(rows) and not np.intersect1d(kept, rows).size and set(y[kept]) == {0, 1, 2}
        assert set(y[checks[-1][1]]) == {label for _, rows in checks[:-1] for label in y[rows]}


@pytest.mark.parametrize("folds", [0, 5])
@pytest.mark.parametrize("name", ["grouped", "both"])
def test_no_group_is_on_both_sides(name, folds):
    for seed in range(20):
        groups = drawn(seed)[1]
        assert not any(np.intersect1d(groups[kept], groups[rows]).size for kept, rows in pairs(name, seed, folds))


@pytest.mark.parametrize("folds", [0, 5])
@pytest.mark.parametrize("name", ["chronological", "both"])
def test_the_past_teaches_and_the_future_checks(name, folds):
    for seed in range(20):
        times = drawn(seed)[2]
        assert all(times[kept].max() < times[rows].min() for kept, rows in pairs(name, seed, folds))


def test_the_benchmark_keeps_groups_together_and_the_classes_in_proportion():
    y, groups = np.repeat(np.arange(200) % 4 == 0, 5).astype(int), np.arange(200).repeat(5)
    for split in protocol_splits(Grouped(y, groups), 0, 10):
        parts = [set(groups[rows]) for rows in vars(split).values()]
        assert [len(part) for part in parts] == [144, 16, 40] and len(set().union(*parts)) == 200
        assert y[split.test].mean() == 0.25


def test_a_giant_group_is_only_learned_from():
    groups = np.r_[np.zeros(400, dtype=int), np.arange(1, 601)]
    for seed in range(10):
        assert 0 in groups[Design(seed=seed).split(Grouped(np.arange(1000) % 2, groups)).train]


def test_too_few_groups_or_times_are_named():
    y = np.arange(100) % 2
    with pytest.raises(InputError, match=r"too few groups \(2\)"):
        Design().split(Grouped(y, np.arange(100) // 50))
    with pytest.raises(InputError, match=r"too few different times \(2\)"):
        Design().split(Chronological(y, np.arange(100) // 50.0))


def test_cross_validation_is_for_few_rows_few_groups_or_a_rare_class():
    even = np.arange(20_000) % 2
    assert suits_cross_validation(even[:1000], None) and not suits_cross_validation(even, None)
    assert suits_cross_validation(even, np.arange(20_000) // 100)
    assert suits_cross_validation((np.arange(20_000) < 200).astype(int), None)
