"""A rule set as PMML 4.4."""
