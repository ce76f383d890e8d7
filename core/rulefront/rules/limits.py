"""How large and how deep rule text and rule JSON may be."""

MOST_CHARACTERS = 20_000_000
DEEPEST_NESTING = 50
# Sub-concepts that each mention the one before twice would otherwise double the rules with every line.
MOST_EXPANDED_CONDITIONS = 100_000
