"""Uploaded model files. They are parsed here, so a library's own loader never runs in this process."""

import codecs
import json
import os

import numpy as np

from rulefront.data.bounded import read_at_most
from rulefront.data.features import Features
from rulefront.data.task import Task
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_catboost import catboost_source
from rulefront.ensembles.from_lightgbm import lightgbm_source
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.matching import Classes, Clues, MatchedModel, fit_to_table, task_of
from rulefront.ensembles.source import ModelSource
from rulefront.ensembles.ubjson import read_ubjson
from rulefront.errors import InputError
from rulefront.rules.conditions import OneOf
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT

MAX_MODEL_BYTES = 100_000_000
MAX_NODES = 2_000_000
# A forest holds a score for every node and class.
MAX_SCORES = 40_000_000
MAX_DEPTH = 500
MAX_INPUTS = 1_000_000
MAX_CATEGORY_CODES = 20_000_000
# Lists, objects or lines. An empty one takes thirty times as much memory as it does in the file.
MAX_PARTS = 10_000_000
_LONGEST_MESSAGE = 2000

_HOW_TO_SAVE = (
    'Save the model with save_model("model.json") in XGBoost, booster_.save_model("model.txt") in LightGBM, '
    'or save_model("model.json", format="json") in CatBoost.'
)
# Binary pickles, then the text protocols' usual openings.
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"ccopy_reg\n", b"(dp", b"(lp", b"}q", b"]q")
# zlib, gzip, bzip2, xz, lzma, lz4 and zip: what joblib and its like wrap a pickle in.
_PACKED = (
    b"x\x01",
    b"x^",
    b"x\x9c",
    b"x\xda",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7zXZ",
    b"]\x00\x00",
    b'\x04"M\x18',
    b"PK\x03",
)
_UBJSON = (b"{L", b"{l", b"{I", b"{U", b"{i", b"{#")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def model_bytes(path: str | os.PathLike[str]) -> bytes:
    return read_at_most(path, MAX_MODEL_BYTES, "a model")


def read_model_file(content: bytes, features: Features, classes: Classes) -> tuple[Forest, str]:
    """The model over the table's columns and classes, and its library: "xgboost", "lightgbm" or "catboost"."""
    reading, library = file_reading(content, features, classes, Clues())
    return reading.forest, library


def file_reading(content: bytes, features: Features, classes: Classes, clues: Clues) -> tuple[MatchedModel, str]:
    if len(content) > MAX_MODEL_BYTES:
        raise _too_large(f"file has {len(content) / 1e6:,.1f} MB", f"{MAX_MODEL_BYTES / 1e6:,.0f} MB")
    try:
        with np.errstate(all="ignore"):
            source, library = _parse(content, task_of(classes))
            _check_count(
                source.nodes, min(MAX_NODES, MAX_SCORES // max(0 if classes is None else len(classes), 1)), "nodes"
            )
            _check_count(source.category_codes, MAX_CATEGORY_CODES, "categories in its splits")
            _check_count(len(source.names), MAX_INPUTS, "inputs")
            if len(set(named := [name for name in source.names if name])) < len(named):
                raise ValueError("two inputs have one name")
            reading = fit_to_table(source, features, classes, clues)
            _check(reading.forest, classes is None)
    except InputError as error:
        # Messages quote the file, and JSON can spell half a character, which no page can show.
        raise InputError(str(error)[:_LONGEST_MESSAGE].encode(errors="replace").decode()) from None
    except _DAMAGE as error:
        raise InputError(f"The model file is damaged or incomplete. {_HOW_TO_SAVE}") from error
    return reading, library


def _parse(content: bytes, task: Task) -> tuple[ModelSource, str]:
    if content.startswith(_PICKLES):
        raise InputError(f"This is a pickle or joblib file, and loading one can run any code. {_HOW_TO_SAVE}")
    if content.startswith(_PACKED):
        raise InputError(f"This is a compressed file, such as a joblib pickle, and is not opened. {_HOW_TO_SAVE}")
    if content.startswith(b"CBM1"):
        raise InputError(
            'This is CatBoost\'s binary format. Save the model with save_model("model.json", format="json").'
        )
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    if content.startswith((b"tree\n", b"tree\r\n")):
        _check_count(content.count(b"\n"), MAX_PARTS, "lines")
        return lightgbm_source(content.decode(), task), "lightgbm"
    if content.startswith(b"{"):
        _check_count(content.count(b"[") + content.count(b"{"), MAX_PARTS, "lists and objects")
        document = read_ubjson(content, MAX_PARTS) if content.startswith(_UBJSON) else json.loads(content)
        if "learner" in document:
            return xgboost_source(document, task), "xgboost"
        if "features_info" in document:
            return catboost_source(document, task), "catboost"
    raise InputError(f"This is not a saved XGBoost, LightGBM or CatBoost model. {_HOW_TO_SAVE}")


def _check(forest: Forest, of_amounts: bool) -> None:
    if of_amounts and np.abs(forest.value).sum() + np.abs(forest.base).sum() > LARGEST_AMOUNT:
        raise ValueError("an amount is too large to square")
    if not np.isfinite(np.abs(forest.value).sum() + np.abs(forest.base).sum() + forest.gain.sum()):
        raise ValueError("a score is not a number")
    if forest.base.ndim != 1 or forest.gain.ndim != 1 or forest.tree_round.min() < 0:
        raise ValueError("a number is out of place")
    # Raises on half a character.
    "".join(value for test in forest.tests if isinstance(test, OneOf) for value in test.values).encode()
    level = forest.roots
    for _ in range(MAX_DEPTH + 1):
        splits = level[forest.test[level] >= 0]
        if not len(splits):
            return
        level = np.concatenate([forest.left[splits], forest.right[splits]])
    raise _too_large("has a very deep tree", f"a depth of {MAX_DEPTH}")


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise _too_large(f"has {count:,} {what}", f"{limit:,}")


def _too_large(size: str, limit: str) -> InputError:
    return InputError(f"The model {size}, and the limit is {limit}. Train one with fewer or shallower trees.")
