import numpy as np
import pytest

from rulefront import InputError
from rulefront.analysis.blanking import blanked
from rulefront.data.features import Features
from tests.tables import mixed_table


def test_masks_are_seeded_nested_and_leave_other_cells_alone():
    features = Features.of(mixed_table(rows=2000, gaps=0)[0])
    none, some, more, every = (np.isnan(blanked(features, share, 1).matrix) for share in (0, 0.3, 0.5, 1))
    assert not none.any() and every.all() and more[some].all()
    assert some.mean(axis=1) == pytest.approx(0.3, abs=0.04)
    assert np.array_equal(blanked(features, 0.3, 1).matrix, np.where(some, np.nan, features.matrix), equal_nan=True)
    assert not np.array_equal(some, np.isnan(blanked(features, 0.3, 2).matrix))


@pytest.mark.parametrize("share", [-0.1, 30, np.nan])
def test_a_share_outside_0_to_1_is_refused(share):
    with pytest.raises(InputError, match="from 0 to 1"):
        blanked(Features.of(mixed_table()[0]), share, 0)
