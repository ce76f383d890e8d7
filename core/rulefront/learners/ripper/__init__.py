"""RIPPER: a decision list learned class by class, and kept short by description length."""

from rulefront.learners.ripper.classifier import RipperClassifier

__all__ = ["RipperClassifier"]
