import numpy as np
import pandas as pd
import pytest

from rulefront.data import table as table_module
from rulefront.data.features import Features
from rulefront.data.table import Table
from rulefront.errors import InputError


def mixed(labels):
    columns = {
        "n": pd.array([1, None, 3, 4], dtype="Int64"),
        "boxed": pd.array([0.5, 1, None, 2], dtype=object),
        "flag": [True, False, True, True],
        "maybe": [True, None, False, True],
        "text": ["b", "a", None, "NA"],
        "nothing": pd.array([None] * 4, dtype="str"),
        7: pd.Categorical([3, 1, 3, 3]),
        "when": pd.date_range("2024-01-01", periods=4, tz="Europe/Berlin"),
        "class": labels,
    }
    return pd.DataFrame(columns, index=list("wxyz"))


def test_kinds_agree_with_features():
    frame = mixed([2, 7, 2, 7])
    table = Table.from_frame(frame)
    ours, direct = Features.of(table.X), Features.of(frame.drop(columns=["when", "class"]))
    assert [(column.name, column.values) for column in ours.columns] == [(c.name, c.values) for c in direct.columns]
    np.testing.assert_array_equal(ours.matrix, direct.matrix)
    assert table.X["flag"].dtype.kind == table.X["maybe"].dtype.kind == "b"
    assert any('"when"' in notice for notice in table.notices)


@pytest.mark.parametrize("labels", [[2, 7, 2, 7], [True, False, True, None], ["a", "b", None, "a"], [1, "a", 1, "a"]])
def test_labels_stay_as_given_and_survive_storage(labels):
    table = Table.from_frame(mixed(labels), "CLASS", name="Größe", categorical=["n"], ignore=["text"])
    assert [(type(label), label) for label in table.y.tolist()] == [(type(x), x) for x in labels if x is not None]
    copy = Table.from_bytes(table.to_bytes())
    pd.testing.assert_frame_equal(copy.frame, table.frame)
    assert (copy.name, copy.target, copy.kinds, copy.notices) == ("Größe", "class", table.kinds, table.notices)
    assert ("text" in copy.X, copy.X["n"].dtype) == (False, "category")


@pytest.mark.parametrize(("labels", "cause"), [([1, 1, 1, None], "one class"), ([None] * 4, "empty")])
def test_unfit_targets_are_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        Table.from_frame(mixed(labels))


def test_newer_and_damaged_tables_are_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(table_module, "_FORMAT_VERSION", 99)
        content = Table.from_frame(mixed([2, 7, 2, 7])).to_bytes()
    with pytest.raises(InputError, match="newer version"):
        Table.from_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        Table.from_bytes(content[:-20])
