"""What a rule set must keep to: `record.py` has the user's words, and `bound.py` holds sets to them."""

from rulefront.rules.constraints.record import Constraints

__all__ = ["Constraints"]
