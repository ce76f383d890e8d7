"""A rule set as one SQL query."""
