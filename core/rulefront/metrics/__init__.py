"""Scores, CREP, Pareto fronts and picking: arrays in, records out."""
