"""Conditions, rule sets, row bitsets, reading cost, simplifying, rule text and JSON."""
