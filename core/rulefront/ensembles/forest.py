"""A tree ensemble in the user's own columns, whichever library trained it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rulefront.data.features import Features
from rulefront.ensembles.walking import Walker
from rulefront.rules.conditions import Condition
from rulefront.rules.json_format import premise_from_data, premise_to_data

_ARRAYS = ("test", "left", "right", "value", "gain", "roots", "tree_class", "tree_round", "base")


@dataclass(frozen=True, eq=False)
class Forest:
    """All trees in flat node arrays, each tree in pre-order, the "below" side of a split first.

    A row goes to `left[node]` if it meets `tests[test[node]]`, else to `right[node]`; `~test` is the
    condition of the right side. Numeric tests are always `<=`, exact in float64. `test` is -1 at a leaf.

    Boosting: `base` plus the leaves' `value` (nodes, classes) gives margins, and softmax the probabilities.
    A tree adds to one class, its `tree_class`; with two classes that is always class 1.
    Bagging: `value` has class proportions, which are averaged; `tree_class` is -1 and `base` 0.
    A forest for amounts has one column of `value`, which is added to `base` or averaged in the same way.
    """

    kind: Literal["boosting", "bagging"]
    tests: tuple[Condition, ...]
    test: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    gain: np.ndarray
    roots: np.ndarray
    tree_class: np.ndarray
    tree_round: np.ndarray
    base: np.ndarray

    @property
    def classes(self) -> int:
        return len(self.base)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test.column for test in self.tests))

    @cached_property
    def gains_by_test(self) -> np.ndarray:
        inner = self.test >= 0
        return np.bincount(self.test[inner], self.gain[inner], len(self.tests))

    def scored_by(self, tree: int) -> slice:
        """The classes to which a tree adds."""
        own = self.tree_class[tree]
        return slice(None) if own < 0 else slice(own, own + 1)

    def paths(self, tree: int) -> Iterator[tuple[int, tuple[Condition, ...]]]:
        """Each leaf's node and the conditions on the way to it, left to right."""
        pending: list[tuple[int, tuple[Condition, ...]]] = [(int(self.roots[tree]), ())]
        while pending:
            node, path = pending.pop()
            if self.test[node] < 0:
                yield node, path
            else:
                test = self.tests[self.test[node]]
                pending += [(int(self.right[node]), (*path, ~test)), (int(self.left[node]), (*path, test))]

    def _totals(self, features: Features) -> np.ndarray:
        walker = Walker(self.tests, self.test, np.column_stack([self.left, self.right]), self.roots)
        return self.base + walker.totals(self.value, self.tree_class, features)

    def estimate(self, features: Features) -> np.ndarray:
        """Each row's amount."""
        return self._totals(features)[:, 0] / (len(self.roots) if self.kind == "bagging" else 1)

    def predict_proba(self, features: Features) -> np.ndarray:
        total = self._totals(features)
        if self.kind == "boosting":
            total = np.exp(total - total.max(axis=1, keepdims=True))
        return total / total.sum(axis=1, keepdims=True)

    def predict(self, features: Features) -> np.ndarray:
        """Class positions."""
        return self.predict_proba(features).argmax(axis=1)

    def to_json(self) -> str:
        arrays = {name: getattr(self, name).tolist() for name in _ARRAYS}
        return json.dumps({"kind": self.kind, "tests": list(map(premise_to_data, self.tests)), **arrays})

    @staticmethod
    def from_json(text: str) -> "Forest":
        """Read what `to_json` wrote into a run store, whose version covers this layout."""
        data = json.loads(text)
        tests: tuple = tuple(map(premise_from_data, data["tests"]))
        return Forest(data["kind"], tests, **{name: np.array(data[name]) for name in _ARRAYS})
