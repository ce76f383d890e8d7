"""Frontier: the front of small trees, from one search."""

from rulefront.learners.frontier.classifier import FrontierClassifier

__all__ = ["FrontierClassifier"]
