"""The C4.5 learner."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from rulefront.learners.base import RuleLearner
from rulefront.learners.c45.growing import grow
from rulefront.learners.c45.paths import LeafRule, leaves_of
from rulefront.learners.c45.pruning import prune
from rulefront.learners.c45.sample import TreeRows
from rulefront.learners.c45.tree import Subtree
from rulefront.learners.declaration import Choice, Method, Real, Space, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.recoding import recoding_of
from rulefront.learners.training import Training

CONFIDENCE = Real(1e-6, 0.5)
MIN_LEAF = Whole(1, 1_000_000_000)
PAPER_SPACE: Space = {"min_leaf": Choice(tuple(2**power for power in range(1, 9))), "confidence": Real(0.1, 0.5)}

_GROWN_TREES_KEPT = 16


def gaps_parameter() -> Any:
    return parameter(
        "auto",
        "Missing values",
        "Test for a missing value where that tells classes apart, or only spread it over the branches as Weka does. "
        "Auto tests, unless the method runs as published.",
        Choice(("auto", "test", "spread")),
    )


def tests_gaps(gaps: str, training: Training) -> bool:
    return not training.as_published if gaps == "auto" else gaps == "test"


@dataclass(kw_only=True, repr=False, eq=False)
class C45Classifier(RuleLearner):
    """A tree grown on gain ratio and pruned on pessimistic errors (Quinlan 1993), as by Weka's J48."""

    method = Method(
        name="c45",
        title="C4.5",
        description="The classic decision tree, with a branch for each category: good where columns are codes.",
        family="Trees",
        space={"min_leaf_share": Real(0.004, 0.4, log=True), "confidence": Real(0.001, 0.5, log=True)},
        paper_space=PAPER_SPACE,
    )

    confidence: float = parameter(0.25, "Pruning confidence", "Smaller values prune harder.", CONFIDENCE)
    min_leaf: int = parameter(2, "Least rows per branch", "The rows that two branches of a test must get.", MIN_LEAF)
    min_leaf_share: float = parameter(
        0.0, "Least share per branch", "The share of training rows that two branches of a test must get.", Real(0, 0.5)
    )
    gaps: str = gaps_parameter()

    def learn(self, training: Training) -> Draft:
        recoding = recoding_of(training, gaps=tests_gaps(self.gaps, training), magnify=True)
        sample = training.shared(("c45 sample", recoding), lambda: _rows(recoding.recast(training)))
        grown = training.shared(("c45 trees", recoding), lambda: lru_cache(_GROWN_TREES_KEPT)(partial(grow, sample)))
        tree = prune(sample, grown(self.min_leaf, int(self.min_leaf_share * len(sample))), self.confidence)
        return Draft("tree", recoding.restored_rules(self._leaves(sample, tree)))

    def _leaves(self, sample: TreeRows, tree: Subtree) -> Iterator[LeafRule]:
        return leaves_of(sample, tree)


def _rows(training: Training) -> TreeRows:
    return TreeRows(training.features, training.strata)
