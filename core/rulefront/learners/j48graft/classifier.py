"""The J48graft learner."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulefront.learners.c45.classifier import PAPER_SPACE, SPACE, C45Classifier
from rulefront.learners.c45.paths import Leaf
from rulefront.learners.c45.sample import Sample
from rulefront.learners.c45.tree import Node
from rulefront.learners.declaration import Method
from rulefront.learners.j48graft.grafting import grafted_leaves


@dataclass(kw_only=True, repr=False, eq=False)
class J48GraftClassifier(C45Classifier):
    """A C4.5 tree whose leaves give up their unoccupied corners to the class of the rows nearby (Webb 1999)."""

    method = Method(
        name="j48graft",
        title="J48graft",
        description="A C4.5 tree with extra rules for unusual cases that the training rows do not cover.",
        family="Trees",
        space=SPACE,
        paper_space=PAPER_SPACE,
    )

    def _leaves(self, sample: Sample, tree: Node) -> Iterator[Leaf]:
        return grafted_leaves(sample, tree)
