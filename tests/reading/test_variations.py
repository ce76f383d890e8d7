"""However a table was saved it reads the same, and however a file is damaged it is read or refused."""

import io
import random
import zipfile

import pandas as pd
import pytest

from rulefront.data.summary import summarize
from rulefront.errors import InputError
from rulefront.reading.new_rows import read_test_rows
from rulefront.reading.sheet import InputFile, read_table
from tests.reading.saving import as_text_file, as_workbook, damaged, named_at_random, random_table


def assert_reads_back(save, seed):
    chance = random.Random(seed)
    wanted = random_table(chance)
    table = read_table(save(wanted, named_at_random(wanted, chance), chance))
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


def assert_scored_alike(seed):
    """A few of the rows, saved in another way, give too little to go by: only the table can tell their kinds."""
    chance = random.Random(seed)
    wanted = random_table(chance)
    names = named_at_random(wanted, chance)
    table = read_table(chance.choice([as_text_file, as_workbook])(wanted, names, chance))
    size = chance.choice([3, 8, 24])
    few = {role: wanted[role][:size] for role in chance.sample(list(wanted), len(wanted))}
    content = chance.choice([as_text_file, as_workbook])(few, {role: names[role] for role in few}, chance)
    frame = read_test_rows(table, InputFile(content))[0]
    for name in (*table.X, table.target):
        assert frame[name].dtype.name == table.frame[name].dtype.name
        pd.testing.assert_series_equal(frame[name].astype(object), table.frame[name][:size].astype(object))


def test_a_later_file_is_read_as_the_first_was():
    for seed in range(20):
        assert_scored_alike(seed)


def damaged_text_file(table, chance):
    return damaged(as_text_file(table, named_at_random(table, chance), chance), chance)


def damaged_workbook(table, chance):
    whole = zipfile.ZipFile(io.BytesIO(as_workbook(table, named_at_random(table, chance), chance)))
    victim = chance.choice(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"])
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, damaged(whole.read(name), chance) if name == victim else whole.read(name))
    return content.getvalue()


def damaged_parquet(table, chance):
    return damaged(pd.DataFrame(table).to_parquet(compression=None), chance)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("damage", [damaged_text_file, damaged_workbook, damaged_parquet])
def test_a_damaged_file_is_read_or_refused(damage):
    chance, refused = random.Random(0), 0
    for _ in range(25):
        try:
            assert summarize(read_table(damage(random_table(chance), chance))).rows > 0
        except InputError:
            refused += 1
    assert 0 < refused < 25
