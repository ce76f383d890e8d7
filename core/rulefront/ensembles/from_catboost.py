"""CatBoost models as neutral forests, from their JSON form."""

import json
import math
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.asking_files import CATBOOST_LOG_LOSSES
from rulefront.ensembles.builder import ForestBuilder, float32_cuts
from rulefront.ensembles.city_hash import city_hash
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import ALMOST_INFINITE, Coded, Indicator, Input, UnreadableError, codes_test, opposite
from rulefront.ensembles.matching import other_categories, values_in
from rulefront.ensembles.objectives import LOG, Objectives
from rulefront.ensembles.source import CodedValues, ModelSource
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition

_LOSSES = Objectives(
    "CatBoost",
    "loss",
    ("Logloss", "CrossEntropy", "MultiClass", "MultiClassOneVsAll"),
    dict.fromkeys(("RMSE", "MAE", "MAPE", "Quantile", "Expectile", "Huber", "Lq", "LogCosh"))
    | dict.fromkeys(CATBOOST_LOG_LOSSES, LOG),
    {CLASSIFICATION: "Logloss or MultiClass", REGRESSION: "RMSE"},
    qualifier=" of one target",
)
# A border beyond this parts the gaps from all numbers.
_OUTERMOST = 3.4e38
# CatBoost refuses gaps among categories, so they reach it as some word.
_GAP_WORDS = ("nan", "NaN", "None", "<NA>", "NA", "N/A", "", "?", "missing", "Missing", "MISSING", "unknown", "Unknown")
_TRUTH_WORDS = {"False": ("False", "false", "0"), "True": ("True", "true", "1")}
_NOT_PLAIN = "This CatBoost model has text or embedding features, which cannot be read as rules. Train it without them."


class _CatSplit(NamedTuple):
    """A row goes right if its number is above `value`, or if its category's hash equals it."""

    numeric: bool
    feature: int
    value: float


class _CatNode(NamedTuple):
    """`weight` is that of the training rows below, and `scores` their mean by output."""

    weight: float
    scores: tuple[float, ...]
    split: _CatSplit | None = None
    children: tuple["_CatNode", ...] = ()


def catboost_document(model: Any) -> dict[str, Any]:
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise UnreadableError(_NOT_PLAIN)
    # CatBoost gives its trees out only as a file.
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        try:
            model.save_model(str(path), format="json")
        except sys.modules["catboost"].CatBoostError as error:
            raise UnreadableError("CatBoost cannot give out its trees, as when it has split at an infinity.") from error
        return json.loads(path.read_bytes())


def catboost_source(document: dict[str, Any], task: Task = CLASSIFICATION) -> ModelSource:
    about, described = document["model_info"], document["features_info"]
    link = _LOSSES.link_for(loss := _loss(about, task), task)
    if described.get("text_features") or described.get("embedding_features"):
        raise UnreadableError(_NOT_PLAIN)
    if described.get("ctrs"):
        raise UnreadableError(
            "This CatBoost model splits on target statistics of its categories, which cannot be read as rules. "
            "Train it with one_hot_max_size=255, or on one-hot columns."
        )
    features = [*described.get("float_features", ()), *described.get("categorical_features", ())]
    names = {feature["flat_feature_index"]: feature.get("feature_id", "") for feature in features}
    outputs = len(_scale_and_bias(document)[1])
    if outputs == 0 or (outputs > 1 and task == REGRESSION) or len(names) < len(features):
        raise ValueError("the model has the wrong number of outputs, or an input twice")
    classes = about.get("class_params", {})
    labels = [int(label) for label in classes.get("class_to_label", ())]
    return ModelSource(
        width=len(names),
        names=[names[position] for position in range(len(names))] if any(names.values()) else (),
        classes=1 if task == REGRESSION else max(outputs, 2),
        labels=[classes["class_names"][label] for label in labels] if classes.get("class_names") else labels,
        build=partial(_forest, document, task),
        categories=partial(_categories, described),
        nodes=sum(2 * len(tree["leaf_values"]) for tree in document.get("oblivious_trees", ()))
        + outputs * sum(map(_size, document.get("trees", ()))),
        gaps_as=lambda _position: (),
        for_library=partial(_with_words, described),
        same_probabilities=loss != "MultiClassOneVsAll" and "binclass_probability_threshold" not in about,
        task=task,
        link=link,
    )


def _loss(about: dict[str, Any], task: Task) -> str:
    """A sum of models has no parameters of its own. It keeps their loss, as text, if they share one."""
    loss = about.get("params", {}).get("loss_function") or about.get("loss_function")
    if loss is None:
        usual = "RMSE" if task == REGRESSION else "Logloss, or all with MultiClass"
        raise InputError(
            "This CatBoost model does not record its loss, as happens to a sum of models whose losses differ. "
            f"Sum models that were all trained with {usual}."
        )
    return (json.loads(loss) if isinstance(loss, str) else loss)["type"]


def _size(tree: dict[str, Any]) -> int:
    return 1 + _size(tree["left"]) + _size(tree["right"]) if "split" in tree else 1


def _scale_and_bias(document: dict[str, Any]) -> tuple[float, np.ndarray]:
    scale, bias = document["scale_and_bias"]
    return float(scale), np.array(bias, dtype=float, ndmin=1)


def _categories(described: dict[str, Any], columns: Sequence[Column | None], features: Features) -> CodedValues:
    """The model has only hashes, so the table's own values stand for its categories."""
    positions = [feature["flat_feature_index"] for feature in described.get("categorical_features", ())]
    return {position: values_in(features, column.name) for position in positions if (column := columns[position])}


def _forest(document: dict[str, Any], task: Task, inputs: Sequence[Input]) -> Forest:
    scale, bias = _scale_and_bias(document)
    outputs = len(bias)
    if outputs == 1 and task == CLASSIFICATION:
        threshold = float(document["model_info"].get("binclass_probability_threshold", 0.5))
        bias = np.append(0.0, bias - math.log(threshold / (1 - threshold)))
    builder = ForestBuilder("boosting", bias)
    test_of = _tests(document["features_info"], inputs)
    if "oblivious_trees" in document:
        roots = (_symmetric(tree, outputs) for tree in document["oblivious_trees"])
    else:
        roots = (_nested(tree) for tree in document["trees"])
    for tree_round, root in enumerate(roots):
        nodes, left = [root], []
        for node in nodes:
            left.append(len(nodes) if node.children else -1)
            nodes += node.children
        tests = [node.split is not None and test_of(node.split) for node in nodes]
        scores = scale * np.array([node.scores for node in nodes], dtype=float).reshape(len(nodes), outputs)
        # The file has no gains. In their place: the weighted squared distance that a split puts between scores.
        weights, first = np.array([node.weight for node in nodes], dtype=float)[:, None], np.array(left)
        gains = sum(weights[child] * (scores[child] - scores) ** 2 for child in (first, first + 1))
        for output in range(outputs):
            builder.add_tree(
                left=left,
                right=(first + 1).tolist(),
                test_at=tests.__getitem__,
                values=scores[:, output],
                gains=np.asarray(gains)[:, output].tolist(),
                tree_class=output if outputs > 1 else len(bias) - 1,
                tree_round=tree_round,
            )
    return builder.forest()


def _symmetric(tree: dict[str, Any], outputs: int) -> _CatNode:
    """Split d sets bit d of the leaf's number. A split is left out wherever those above it settle its answer."""
    splits = [_split(split) for split in tree["splits"] or ()]
    values = tree["leaf_values"]
    if len(values) != outputs << len(splits):
        raise ValueError("a tree has the wrong number of leaves")
    weights = tree.get("leaf_weights") or [1.0] * (1 << len(splits))
    settled = [_settled_by(splits[:depth], split) for depth, split in enumerate(splits)]

    def below(depth: int, leaf: int) -> _CatNode:
        if depth == len(splits):
            return _CatNode(weights[leaf], tuple(values[leaf * outputs : (leaf + 1) * outputs]))
        for earlier, its_bit, bit in settled[depth]:
            if leaf >> earlier & 1 == its_bit:
                return below(depth + 1, leaf | bit << depth)
        return _joined(splits[depth], below(depth + 1, leaf), below(depth + 1, leaf | 1 << depth))

    return below(0, 0)


def _settled_by(above: list[_CatSplit], split: _CatSplit) -> list[tuple[int, int, int]]:
    """Triples of an earlier split's depth, its bit, and the bit that `split` must then have."""
    found = []
    for depth, earlier in enumerate(above):
        if (earlier.numeric, earlier.feature) != (split.numeric, split.feature):
            continue
        if earlier.value == split.value:
            found += [(depth, 0, 0), (depth, 1, 1)]
        elif not split.numeric:
            found.append((depth, 1, 0))
        else:
            found.append((depth, 1, 1) if earlier.value > split.value else (depth, 0, 0))
    return found


def _nested(tree: dict[str, Any]) -> _CatNode:
    if "split" in tree:
        return _joined(_split(tree["split"]), _nested(tree["left"]), _nested(tree["right"]))
    return _CatNode(tree["weight"], tuple(tree["value"]) if isinstance(tree["value"], list) else (tree["value"],))


def _joined(split: _CatSplit, left: _CatNode, right: _CatNode) -> _CatNode:
    weight = left.weight + right.weight
    # Symmetric trees have many leaves that no row reached, and these all score 0.
    if left.split is None and right.split is None and left.scores == right.scores:
        return _CatNode(weight, left.scores)
    share = left.weight / weight if weight else 0.5
    scores = tuple(share * a + (1 - share) * b for a, b in zip(left.scores, right.scores, strict=True))
    return _CatNode(weight, scores, split, (left, right))


def _split(split: dict[str, Any]) -> _CatSplit:
    if split["split_type"] == "OneHotFeature":
        return _CatSplit(False, split["cat_feature_index"], split["value"] % 2**32)
    if math.isnan(split["border"]):
        raise ValueError("a threshold is not a number")
    return _CatSplit(True, split["float_feature_index"], split["border"])


def _tests(described: dict[str, Any], inputs: Sequence[Input]) -> Callable[[_CatSplit], Condition | bool]:
    """A function from a split to its condition for going left."""
    numeric = {feature["feature_index"]: feature for feature in described.get("float_features", ())}
    equality = {
        feature["feature_index"]: _equality_tests(inputs[feature["flat_feature_index"]], feature["values"])
        for feature in described.get("categorical_features", ())
        if feature.get("values")
    }

    @cache
    def test_of(split: _CatSplit) -> Condition | bool:
        if not split.numeric:
            return opposite(equality[split.feature][int(split.value)])
        feature = numeric[split.feature]
        cut = math.copysign(ALMOST_INFINITE, split.value)
        if abs(split.value) < _OUTERMOST:
            cut = float(float32_cuts(np.array([split.value], dtype=np.float32).astype(float), strict=False)[0])
        return inputs[feature["flat_feature_index"]].at_most(cut, feature["nan_value_treatment"] != "AsTrue")

    return test_of


def _with_words(described: dict[str, Any], inputs: Sequence[Input], cells: np.ndarray) -> np.ndarray:
    """Each category as the word whose hash the model has. Any other word would do for the rest."""
    categorical = described.get("categorical_features", ())
    shown = cells.astype(object) if categorical else cells
    for feature in categorical:
        position, hashes = feature["flat_feature_index"], {hashed % 2**32 for hashed in feature.get("values") or ()}
        words = _words(inputs[position])
        known = {code: word for word, code in reversed(words.items()) if _hashed(word) in hashes}
        codes = (None if math.isnan(code) else code for code in cells[:, position].tolist())
        shown[:, position] = [known.get(code, "(another value)") for code in codes]
    return shown


def _hashed(word: str) -> int:
    return city_hash(word.encode()) % 2**32


def _words(source: Input) -> dict[str, int | None]:
    """The words as which the input's values may have reached CatBoost, with their codes. None is a gap."""
    codes = {"False": 0, "True": 1} if isinstance(source, Indicator) else {}
    if isinstance(source, Coded):
        codes = {value: int(code) for value, code in source.numbers.items()}
    words: dict[str, int | None] = dict.fromkeys(_GAP_WORDS)
    for value, code in codes.items():
        words |= dict.fromkeys(_TRUTH_WORDS.get(value, (f"{value}.0", f" {value}")), code)
    return words | codes


def _equality_tests(source: Input, hashes: Sequence[int]) -> dict[int, Condition | bool]:
    """By hash, the condition that the input is that category."""
    by_hash = {_hashed(word): code for word, code in _words(source).items()}
    tests: dict[int, Condition | bool] = {hashed % 2**32: False for hashed in hashes}
    if isinstance(source, Coded) and by_hash.keys().isdisjoint(tests):
        raise other_categories(source.column)
    # A gap was one word only: the likeliest of those that the model has.
    gap = next((hashed for hashed, code in by_hash.items() if code is None and hashed in tests), None)
    for hashed in by_hash.keys() & tests.keys():
        found = by_hash[hashed]
        tests[hashed] = codes_test(source, () if found is None else {found}, hashed == gap)
    return tests
