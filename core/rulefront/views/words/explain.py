"""What the Explain page says about a row and about a decided file, for each task."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rulefront.data.labels import as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.rules.amount_text import RANGE_SHARE, rough_text

_RULE_ZERO = "Rule 0 is a tree's fallback, for a row that no rule covers."


class ExplainWords(NamedTuple):
    """`columns` explains the columns that a decided file gains."""

    truth: str
    truth_text: Callable[[Any], str]
    columns: str


EXPLAIN_WORDS: dict[Task, ExplainWords] = {
    CLASSIFICATION: ExplainWords(
        truth="true class",
        truth_text=lambda label: f'"{as_text(label)}"',
        columns=f"The probability is that of the prediction. {_RULE_ZERO} In an additive set, the rule is the main "
        "reason. An empty prediction is one on which the set abstains.",
    ),
    REGRESSION: ExplainWords(
        truth="true amount",
        truth_text=lambda amount: rough_text(amount, 9),
        columns=f"Low and high are the ends of the range for {RANGE_SHARE:.0%} of such rows. {_RULE_ZERO} In a sum, "
        "the rule is the one that moves the total most.",
    ),
}
