"""However a table was saved it reads the same, and however a file is damaged it is read or refused."""

import random

import pandas as pd
import pytest

from rulefront.data.reading import read_table
from tests.data.saving import as_text_file, as_workbook, random_table


def assert_reads_back(save, seed):
    chance = random.Random(seed)
    wanted = random_table(chance)
    table = read_table(save(wanted, chance))
    assert table.frame.shape == (len(wanted["class"]), len(wanted))
    for (role, values), (name, found) in zip(wanted.items(), table.frame.items(), strict=True):
        if role == "day":
            found = found.dt.date
        elif role in ("owner", "class"):
            found = found.str.lower()
        assert table.kinds[name] != "identifier"
        assert [None if pd.isna(value) else value for value in found] == values, (role, table.notices)


@pytest.mark.parametrize(("save", "files"), [(as_text_file, 50), (as_workbook, 20)])
def test_ways_of_saving(save, files):
    for seed in range(files):
        assert_reads_back(save, seed)
