"""RuleFit: a sparse weighted sum of an ensemble's rules."""

from rulefront.learners.rulefit.classifier import RuleFitClassifier

__all__ = ["RuleFitClassifier"]
