"""LightGBM models as neutral forests, from their text form."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.builder import ForestBuilder, set_bits
from rulefront.ensembles.category_lists import place_category_lists
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input, UnreadableError, codes_test
from rulefront.ensembles.objectives import LOG, LOGIT, ROOT, Objectives
from rulefront.ensembles.source import CodedValues, ModelSource
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition

_OBJECTIVES = Objectives(
    "LightGBM",
    "objective",
    ("binary", "cross_entropy", "multiclass", "multiclassova"),
    dict.fromkeys(("regression", "regression_l1", "huber", "fair", "quantile", "mape", "custom"))
    | dict.fromkeys(("poisson", "gamma", "tweedie"), LOG)
    | {"cross_entropy": LOGIT},
    {CLASSIFICATION: "binary or multiclass", REGRESSION: "regression"},
)
# The fields of `decision_type`.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
# LightGBM reads anything this small as 0.
_ZERO = float(np.float32(1e-35))

_Fields = dict[str, str]


def lightgbm_source(text: str, task: Task = CLASSIFICATION) -> ModelSource:
    body, ended, tail = text.replace("\r\n", "\n").partition("\nend of trees")
    header, *trees = map(_fields, re.split(r"\nTree=\d+\n", body))
    if not ended or ("\nparameters:" in tail and "\nend of parameters" not in tail):
        raise ValueError("the text is cut short")
    if "tree_sizes" in header and len(header["tree_sizes"].split()) != len(trees):
        raise ValueError("trees are missing")
    objective, *options = header.get("objective", "custom").split()
    link, outputs = _OBJECTIVES.link_for(objective, task), int(header["num_class"])
    if task == REGRESSION and outputs != 1:
        raise InputError("This LightGBM model gives several numbers for a row. Train one on a single target.")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise UnreadableError(
            "This LightGBM model has linear formulas in its leaves, which cannot be read as rules. "
            "Train it with linear_tree=False."
        )
    names, ranges = header["feature_names"].split(" "), header["feature_infos"].split()
    classes = 1 if task == REGRESSION else max(outputs, 2)
    return ModelSource(
        width=len(names),
        names=() if names == [f"Column_{position}" for position in range(len(names))] else names,
        classes=classes,
        build=partial(_forest, header, trees, classes),
        categories=partial(_categories, ranges, tail),
        nodes=sum(2 * tree["leaf_value"].count(" ") + 1 for tree in trees),
        category_codes=sum(int(word).bit_count() for tree in trees for word in tree.get("cat_threshold", "").split()),
        spelling=lambda name: name.replace(" ", "_"),
        gaps_as=_gaps_as(ranges, trees),
        same_probabilities=objective != "multiclassova",
        task=task,
        link=ROOT if "sqrt" in options else link,
    )


def _fields(block: str) -> _Fields:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n"))}


def _forest(header: _Fields, trees: list[_Fields], classes: int, inputs: Sequence[Input]) -> Forest:
    outputs = int(header["num_class"])
    slope = re.search(r"sigmoid:(\S+)", header.get("objective", ""))
    scale = (float(slope[1]) if slope else 1.0) / (len(trees) // outputs if "average_output" in header else 1)
    builder = ForestBuilder("boosting", np.zeros(classes))
    by_position = dict(enumerate(inputs))
    for index, tree in enumerate(trees):
        leaves = np.array(tree["leaf_value"].strip().split(" "), dtype=float)
        splits = len(leaves) - 1
        # The leaves follow the splits: a child n below 0 is leaf ~n.
        left, right = (
            [child if child >= 0 else splits + ~child for child in map(int, tree[side].split())] + [-1] * len(leaves)
            for side in ("left_child", "right_child")
        )
        tests = _tests(tree, by_position)
        if not len(left) == len(right) == len(tests) + len(leaves) == 2 * splits + 1:
            raise ValueError("a tree's fields differ in length")
        builder.add_tree(
            left=left,
            right=right,
            test_at=tests.__getitem__,
            values=np.append(np.zeros(splits), scale * leaves),
            gains=[float(gain) for gain in tree["split_gain"].split()],
            tree_class=index % outputs if outputs > 1 else classes - 1,
            tree_round=index // outputs,
        )
    return builder.forest()


def _tests(tree: _Fields, inputs: Mapping[int, Input]) -> list[Condition | bool]:
    ends, words = ([int(word) for word in tree.get(field, "").split()] for field in ("cat_boundaries", "cat_threshold"))
    if ends != sorted(ends) or min(ends, default=0) < 0:
        raise ValueError("category sets overlap")
    category_sets = {slot: words[start:end] for slot, (start, end) in enumerate(pairwise(ends))}
    tests = []
    for position, threshold, decision in zip(
        *(tree[field].split() for field in ("split_feature", "threshold", "decision_type")), strict=True
    ):
        source = inputs[int(position)]
        if int(decision) & _CATEGORICAL:
            tests.append(codes_test(source, set_bits(category_sets.pop(int(threshold))), False))
        else:
            tests.append(_numeric_test(source, float(threshold), int(decision)))
    return tests


def _numeric_test(source: Input, cut: float, decision: int) -> Condition | bool:
    if math.isnan(cut):
        raise ValueError("a threshold is not a number")
    if abs(cut) <= _ZERO:
        cut = _ZERO if cut >= 0 else math.nextafter(-_ZERO, -math.inf)
    default_left, zero_left = bool(decision & _DEFAULT_LEFT), cut >= 0
    if decision & _ZERO_IS_MISSING and default_left != zero_left:
        raise UnreadableError(
            "This LightGBM model sends 0 away from the numbers around it, which one condition cannot express. "
            "Train it with zero_as_missing=False."
        )
    # Where training saw no gaps, a gap is compared as 0.
    return source.at_most(cut, default_left if decision & _NAN_IS_MISSING else zero_left)


def _gaps_as(ranges: list[str], trees: list[_Fields]) -> Callable[[int], tuple[float, ...]]:
    """An input's range shows its infinities, and its splits show whether it had NaN too."""

    @cache
    def with_nan() -> set[int]:
        return {
            int(position)
            for tree in trees
            for position, decision in zip(tree["split_feature"].split(), tree["decision_type"].split(), strict=True)
            if int(decision) & _NAN_IS_MISSING
        }

    def gaps_as(position: int) -> tuple[float, ...]:
        ends = ranges[position].strip("[]").split(":")
        infinities = tuple(float(end) for end in ends if end.endswith("inf"))
        return (*infinities, math.nan) if infinities and position in with_nan() else infinities

    return gaps_as


def _categories(ranges: list[str], tail: str, columns: Sequence[Column | None], features: Features) -> CodedValues:
    line = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    orders = [[as_text(value) for value in order] for order in (json.loads(line[1]) if line else None) or ()]
    return place_category_lists(orders, ranges, columns, features) if orders else {}
