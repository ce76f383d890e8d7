"""Disagreement, stability and benchmark statistics: numbers only."""
