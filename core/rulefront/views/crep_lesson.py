"""What a reader must check in each kind of set, with an example for the German credit table."""

from dataclasses import dataclass

from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Kind:
    """`way` is a value of `RuleSet.kind`, or "nearest"."""

    name: str
    way: str
    lesson: str
    example: str


# The first two examples are published ones (Onishi et al. 2024).
KINDS = (
    Kind(
        "Decision list",
        "list",
        "A list is read from the top, so a row pays for its own rule and for all those above it.",
        """IF age > 19.5 AND checking_status = "no checking" AND other_payment_plans = "none" THEN "good"
        ELSE IF duration <= 26.5 AND checking_status != "<0" AND credit_amount <= 10841.5 THEN "good"
        ELSE bad""",
    ),
    Kind(
        "Tree",
        "tree",
        "In a tree no two rules share a row, so a row pays for its own rule alone. One that no rule covers pays for "
        "them all.",
        """IF checking_status = "no checking" THEN "good"
        IF checking_status != "no checking" AND duration <= 19 THEN "good"
        IF checking_status != "no checking" AND duration > 19 THEN bad""",
    ),
    Kind(
        "Unordered set",
        "unordered",
        "Each rule of an unordered set is read alone, so a row pays for the one that decides it. Else applies only "
        "once every rule has failed, so it pays for them all.",
        """IF checking_status = "no checking" THEN good
        IF duration <= 12 AND age > 25 THEN good
        ELSE bad""",
    ),
    Kind(
        "Nearest rule",
        "nearest",
        "A row that meets a rule in full pays for that rule, with its supporting conditions. Any other row must be "
        "held against every rule to find the nearest, so it pays for them all.",
        """IF checking_status = "no checking" SUPPORTED BY age > 19 THEN good
        IF checking_status != "no checking" AND duration > 19 THEN bad
        ELSE good UNMATCHED BY NEAREST RULE""",
    ),
    Kind(
        "Scorecard or sum",
        "additive",
        "No total is known until every term has been checked, so every row pays for every condition.",
        """POINTS FOR bad AGAINST good
        IF checking_status != "no checking" THEN ADD 2
        IF duration > 19 THEN ADD 1
        IF age <= 25 AND credit_amount > 4000 THEN ADD 1
        NEEDS 3 LOG ODDS -2.3 PLUS 0.8 PER POINT""",
    ),
    Kind(
        "Pattern trees",
        "patterns",
        "Pattern trees are read in order, as a list is: a row pays for every condition of its own tree and of those "
        "above it, on both sides of each OR.",
        """PATTERN TREES
        DEFINE safe AS checking_status = "no checking" OR duration <= 12
        IF age > 22 AND safe THEN good
        ELSE bad""",
    ),
    Kind(
        "Graded pattern trees",
        "graded",
        "Every class's tree is scored before the highest can win, so every row pays for every condition.",
        """GRADED PATTERN TREES
        IF checking_status = "no checking" WORTH 0.8 ELSE 0.4 OR age > 35 WORTH 0.6 ELSE 0.4 THEN good
        IF duration > 19 WORTH 0.6 ELSE 0.3 THEN bad""",
    ),
)


def kind_of(ruleset: RuleSet) -> Kind:
    way = "nearest" if ruleset.nearest else ruleset.kind if ruleset.way.rules_compete else "additive"
    return next(kind for kind in KINDS if way == kind.way)
