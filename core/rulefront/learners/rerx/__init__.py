"""Recursive rule extraction (Re-RX) from a pruned network, with J48graft as its tree."""

from rulefront.learners.rerx.classifier import ReRxClassifier

__all__ = ["ReRxClassifier"]
