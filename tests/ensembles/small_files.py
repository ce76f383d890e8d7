"""A small model file of each kind, and the table that they all fit."""

import json
from functools import cache

import pytest
import xgboost

from rulefront.data.features import Features
from rulefront.ensembles.from_catboost import catboost_document
from rulefront.ensembles.model_files import read_model_file
from tests.ensembles.probing import CATBOOST, LIGHTGBM, NUMBERS, table

X, CLASSES, Y = table(3)
FEATURES = Features.of(X)


def read(content):
    return read_model_file(bytes(content), FEATURES, CLASSES)


@cache
def small_file(kind):
    if kind == "lightgbm":
        model = pytest.importorskip(kind).LGBMClassifier(**LIGHTGBM | {"n_estimators": 1, "num_leaves": 5})
        return model.fit(X, Y).booster_.model_to_string().encode()
    if kind.startswith("catboost"):
        policy = "Depthwise" if kind.endswith("depthwise") else "SymmetricTree"
        settings = {"iterations": 2, "depth": 3, "grow_policy": policy, "one_hot_max_size": 9}
        model = pytest.importorskip("catboost").CatBoostClassifier(**CATBOOST | settings, cat_features=["colour"])
        document = catboost_document(model.fit(X[NUMBERS].assign(colour=X["colour"].astype(str).fillna("nan")), Y))
        about = document["model_info"]
        document["model_info"] = {
            "params": {"loss_function": about["params"]["loss_function"]},
            "class_params": about["class_params"],
        }
        return json.dumps(document).encode()
    model = xgboost.XGBClassifier(n_estimators=1, max_depth=2, enable_categorical=True)
    return bytes(model.fit(X, Y).get_booster().save_raw(kind))
