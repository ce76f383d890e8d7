"""The J48graft learner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulefront.learners.c45.classifier import C45Classifier
from rulefront.learners.c45.paths import LeafRule
from rulefront.learners.c45.sample import TreeRows
from rulefront.learners.c45.tree import Subtree
from rulefront.learners.j48graft.grafting import grafted_leaves


@dataclass(kw_only=True, repr=False, eq=False)
class J48GraftClassifier(C45Classifier):
    """A C4.5 tree whose leaves give up their unoccupied corners to the class of the rows nearby (Webb 1999)."""

    method = replace(
        C45Classifier.method,
        name="j48graft",
        title="J48graft",
        description="A C4.5 tree with extra rules for unusual cases that the training rows do not cover.",
    )

    def _leaves(self, sample: TreeRows, tree: Subtree) -> Iterator[LeafRule]:
        return grafted_leaves(sample, tree)
