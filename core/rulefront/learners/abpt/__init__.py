"""Alternating Boolean pattern trees: one nested AND/OR expression for each class."""

from rulefront.learners.abpt.classifier import AbptClassifier

__all__ = ["AbptClassifier"]
