"""Frontier: the front of small trees and overlapping rules, from one search."""

from rulefront.learners.frontier.classifier import FrontierClassifier

__all__ = ["FrontierClassifier"]
