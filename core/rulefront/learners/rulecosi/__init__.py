"""RuleCOSI+: an ensemble's trees folded, one at a time, into a decision list."""

from rulefront.learners.rulecosi.classifier import RuleCosiClassifier

__all__ = ["RuleCosiClassifier"]
