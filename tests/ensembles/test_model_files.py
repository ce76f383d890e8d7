import io
import pickle  # noqa: TID251
import re

import joblib
import pytest
import xgboost

from rulefront.ensembles import model_files
from rulefront.errors import InputError
from tests.ensembles.probing import NUMBERS, XGBOOST, assert_same
from tests.ensembles.small_files import X, Y, read, small_file


@pytest.mark.parametrize("suffix", ["json", "ubj"])
def test_xgboost_files(suffix, tmp_path):
    model = xgboost.XGBClassifier(**XGBOOST, enable_categorical=True).fit(X, Y)
    model.save_model(tmp_path / f"model.{suffix}")
    forest, library = read((tmp_path / f"model.{suffix}").read_bytes())
    assert library == "xgboost"
    assert_same(forest, model.predict_proba, X)


def test_a_file_that_went_through_windows():
    content = small_file("lightgbm")
    assert read(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))[0].to_json() == read(content)[0].to_json()


def test_a_regressor_is_refused():
    with pytest.raises(InputError, match="not a classifier: its objective is reg:squarederror"):
        read(xgboost.XGBRegressor(n_estimators=1).fit(X[NUMBERS], Y).get_booster().save_raw())


def test_pickles_are_refused_without_being_loaded(tmp_path):
    class Telltale:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    contents = [pickle.dumps(Telltale(), protocol) for protocol in range(2, 6)]
    for compress in (0, 3, "gzip", "bz2", "xz", "lzma"):
        joblib.dump(Telltale(), file := io.BytesIO(), compress=compress)
        contents.append(file.getvalue())
    for content in contents:
        with pytest.raises(InputError, match=r"pickle.*save_model"):
            read(content)
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"[]", b"{}", b'{"tree_info": []}', b"\xff\xfe"])
def test_other_files_are_refused(content):
    with pytest.raises(InputError, match="not a saved"):
        read(content)


@pytest.mark.parametrize(
    ("kind", "pattern", "damage"),
    [
        ("json", rb'"left_children":\[1', b'"left_children":[0'),
        ("json", rb'"right_children":\[2', b'"right_children":[-1'),
        ("json", rb'"split_indices":\[\d', b'"split_indices":[-1'),
        ("json", rb'"tree_info":\[0', b'"tree_info":[-1'),
        ("json", rb'"base_score":"[^"]*"', b'"base_score":"NaN"'),
        ("json", rb'"attributes":', b'"attributes":' + b"[" * 100_000),
        ("ubj", rb"(?s)#L.{8}", b"#L\x7f" + b"\xff" * 7),
        ("lightgbm", rb"left_child=\S+", b"left_child=0"),
        ("lightgbm", rb"leaf_value=\S+", b"leaf_value=nan"),
        ("lightgbm", rb"(?s)Tree=2.*end of trees", b"end of trees"),
        ("catboost", rb'"leaf_values": \[', b'"leaf_values": [1, '),
    ],
    ids=lambda value: str(value)[:30],
)
def test_damage_is_named(kind, pattern, damage):
    with pytest.raises(InputError, match="damaged"):
        read(re.sub(pattern, lambda _: damage, small_file(kind), count=1))


@pytest.mark.parametrize(
    "limit",
    ["MAX_MODEL_BYTES", "MAX_NODES", "MAX_SCORES", "MAX_DEPTH", "MAX_INPUTS", "MAX_CATEGORY_CODES", "MAX_PARTS"],
)
@pytest.mark.parametrize("kind", ["json", "ubj", "lightgbm"])
def test_limits(kind, limit, monkeypatch):
    monkeypatch.setattr(model_files, limit, 0)
    with pytest.raises(InputError, match="the limit is"):
        read(small_file(kind))
