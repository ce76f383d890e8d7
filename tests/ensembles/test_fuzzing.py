"""However a model file is damaged, it gives a forest that works or an InputError."""

import json
import math
import random
import tracemalloc

import numpy as np
import pytest

from rulefront.ensembles.forest import Forest
from rulefront.errors import InputError
from tests.ensembles.small_files import CLASSES, FEATURES, read, small_file

ODD_VALUES = [
    *(None, True, 0, 1, -1, 2, 0.5, 1.0, 64, 2**31, 10**9, -(10**9), 10**30, 10**400, 1e308, math.inf, math.nan),
    *("", "x", "0", "-1", "1000000000", "[]", "[[0.5]]", "1e999", "\ud800", [], {}, [[]], [0], {"0": 0}),
]
ODD_WORDS = [b"", b"-1", b"0", b"1", b"0.5", b"nan", b"inf", b"1e308", b"4294967295", b"-1000000000", b"9" * 400, b"x"]


def with_bytes_changed(content, chance):
    start = chance.randrange(len(content))
    filler = chance.choice([b"", b"-", b"0", b"9", b"99999999999", b"e999", b"null", b"\xff", chance.randbytes(1)])
    end = len(content) if chance.random() < 0.1 else start + chance.choice([0, 1, 2, len(filler)])
    return content[:start] + filler + content[end:]


def places_in(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 3)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def with_values_changed(content, chance):
    """Valid JSON that no library would write."""
    document = json.loads(content)
    parent, key = chance.choice(list(places_in(document)))
    old, odd = parent[key], chance.choice(ODD_VALUES)
    changes = [odd, odd, [old]]
    if isinstance(old, list):
        changes += [old[1:], old[::-1], old * 2, [[item] for item in old], [odd] * len(old)]
    parent[key] = chance.choice(changes)
    if chance.random() < 0.1:
        del parent[key]
    return json.dumps(document).encode()


def with_lines_changed(content, chance):
    lines = content.split(b"\n")
    index = chance.choice([index for index, line in enumerate(lines) if b"=" in line or b"categorical" in line])
    key, mark, values = lines[index].partition(b"=" if b"=" in lines[index] else b":")
    words, odd = values.split(b" "), chance.choice(ODD_WORDS)
    place = chance.randrange(len(words))
    changes = [[*words[:place], odd, *words[place + 1 :]]] * 3 + [words[1:], words[::-1], words * 2, [odd] * len(words)]
    lines[index] = b"" if chance.random() < 0.1 else key + mark + b" ".join(chance.choice(changes))
    return b"\n".join(lines)


def is_refused(content):
    try:
        forest, _ = read(content)
    except InputError as error:
        assert str(error).encode()
        return True
    stored = Forest.from_json(forest.to_json())
    assert stored.gain.shape == stored.test.shape and stored.tree_round.min() >= 0
    probabilities = stored.predict_proba(FEATURES)
    assert probabilities.shape == (len(FEATURES), len(CLASSES))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    return False


DAMAGE = [
    *((kind, with_bytes_changed) for kind in ("json", "ubj", "lightgbm", "catboost")),
    *((kind, with_values_changed) for kind in ("json", "catboost", "catboost depthwise")),
    ("lightgbm", with_lines_changed),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("kind", "damage"), DAMAGE)
def test_random_damage(kind, damage):
    content, chance = small_file(kind), random.Random(0)
    assert not is_refused(content)
    assert 15 < sum(is_refused(damage(content, chance)) for _ in range(150)) < 150


def catboost_without_outputs():
    document = json.loads(small_file("catboost"))
    tree = document["oblivious_trees"][0]
    tree |= {"splits": tree["splits"][:1] * 2000, "leaf_values": []}
    return json.dumps(document | {"scale_and_bias": [1, []]}).encode()


def xgboost_with_a_table_for_a_weight():
    document = json.loads(small_file("json"))
    boosting = document["learner"]["gradient_booster"]
    boosting["weight_drop"] = [[[1]] * 5000]
    boosting["model"]["trees"][0]["split_conditions"] += [0] * 5000
    return json.dumps(document).encode()


@pytest.mark.parametrize("make", [catboost_without_outputs, xgboost_with_a_table_for_a_weight])
def test_a_small_file_cannot_ask_for_much_memory(make):
    content = make()
    tracemalloc.start()
    try:
        assert is_refused(content)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()
