"""Forest-Based Tree: one decision tree grown on the boxes in which an ensemble's output is constant."""

from rulefront.learners.fbt.classifier import FbtClassifier

__all__ = ["FbtClassifier"]
