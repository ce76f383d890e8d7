"""Scorecards: a few conditions with small whole points."""

from rulefront.learners.scorecard.classifier import ScorecardClassifier

__all__ = ["ScorecardClassifier"]
