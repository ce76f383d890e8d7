"""C4.5 followed by grafting, as Weka's J48graft does it."""

from rulefront.learners.j48graft.classifier import J48GraftClassifier

__all__ = ["J48GraftClassifier"]
