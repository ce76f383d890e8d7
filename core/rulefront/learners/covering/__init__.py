"""Separate-and-conquer with regular and inverted heuristics: an unordered set with rules for every class."""

from rulefront.learners.covering.classifier import CoveringClassifier

__all__ = ["CoveringClassifier"]
