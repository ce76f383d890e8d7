"""defragTrees: a few boxes, read from a mixture model over an ensemble's thresholds."""

from rulefront.learners.defrag.classifier import DefragClassifier

__all__ = ["DefragClassifier"]
