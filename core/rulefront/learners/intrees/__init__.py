"""inTrees: an ensemble's paths, shortened, and a few of them picked for a decision list."""

from rulefront.learners.intrees.classifier import InTreesClassifier

__all__ = ["InTreesClassifier"]
