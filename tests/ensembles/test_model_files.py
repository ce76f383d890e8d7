import io
import json
import pickle  # noqa: TID251
import random
import re

import joblib
import pytest
import xgboost

from rulefront.data.features import Features
from rulefront.ensembles import model_files
from rulefront.ensembles.from_catboost import catboost_document
from rulefront.ensembles.model_files import read_model_file
from rulefront.errors import InputError
from tests.ensembles.probing import CATBOOST, LIGHTGBM, NUMBERS, XGBOOST, assert_same, table

X, CLASSES, Y = table(3)
FEATURES = Features.of(X)


def read(content):
    return read_model_file(bytes(content), FEATURES, CLASSES)


def small_file(kind):
    if kind == "lightgbm":
        model = pytest.importorskip(kind).LGBMClassifier(**LIGHTGBM | {"n_estimators": 1, "num_leaves": 5})
        return model.fit(X, Y).booster_.model_to_string().encode()
    if kind == "catboost":
        model = pytest.importorskip(kind).CatBoostClassifier(**CATBOOST | {"iterations": 2})
        document = catboost_document(model.fit(X[NUMBERS], Y))
        about = document["model_info"]
        document["model_info"] = {
            "params": {"loss_function": about["params"]["loss_function"]},
            "class_params": about["class_params"],
        }
        return json.dumps(document).encode()
    model = xgboost.XGBClassifier(n_estimators=1, max_depth=2, enable_categorical=True)
    return bytes(model.fit(X, Y).get_booster().save_raw(kind))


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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["json", "ubj", "lightgbm", "catboost"])
def test_random_damage_gives_a_working_forest_or_an_input_error(kind):
    content, chance, refused = small_file(kind), random.Random(0), 0
    for _ in range(150):
        start = chance.randrange(len(content))
        filler = chance.choice([b"", b"-", b"0", b"9", b"99999999999", b"e999", b"null", chance.randbytes(1)])
        end = len(content) if chance.random() < 0.1 else start + chance.randrange(3)
        try:
            forest, _ = read(content[:start] + filler + content[end:])
        except InputError:
            refused += 1
        else:
            assert forest.predict_proba(FEATURES).sum() == pytest.approx(len(X))
    assert refused > 15


@pytest.mark.parametrize("limit", ["MAX_MODEL_BYTES", "MAX_NODES", "MAX_SCORES", "MAX_DEPTH"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(model_files, limit, 1)
    with pytest.raises(InputError, match="the limit is"):
        read(small_file("json"))
