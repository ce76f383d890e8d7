"""How large and how deep rule text and rule JSON may be."""

MOST_CHARACTERS = 20_000_000
DEEPEST_NESTING = 50
# Counted with sub-concepts expanded: those that each mention the one before twice double the rules with every line.
MOST_CONDITIONS = 100_000
TOO_MANY_CONDITIONS = f"the rules stand for over {MOST_CONDITIONS:,} conditions, which is the limit."
