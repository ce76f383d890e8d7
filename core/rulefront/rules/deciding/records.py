"""What the ways to decide answer with."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.amount_text import Span
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding.reasons import JOINT


@dataclass(frozen=True)
class Decisions:
    """By row: the deciding rule's number, the class's position in the set's `classes`, and the conditions read.

    `probabilities` is None where they are the deciding rule's. `answered` is None unless the set abstains;
    `label` is then the answer that it would give if it had to. Where rules give `amounts`, those have shape
    (3, rows): each row's amount, and the ends of its range.
    """

    rule: np.ndarray
    label: np.ndarray
    cost: np.ndarray
    probabilities: np.ndarray | None = None
    answered: np.ndarray | None = None
    amounts: np.ndarray | None = None


@dataclass(frozen=True)
class Grounds:
    """By row: the probability of the class decided, NaN if undecided, and the position of its reasons in `lists`."""

    probability: np.ndarray
    position: np.ndarray
    lists: list[tuple[str, ...]]

    @property
    def reasons(self) -> np.ndarray:
        """Each row's reasons as one text, the strongest first."""
        return np.array([JOINT.join(reasons) for reasons in self.lists], dtype=object)[self.position]


@dataclass(frozen=True)
class Outcome:
    """The rows that a rule, or (number 0) a tree's fallback, matches and decides, as bitsets."""

    number: int
    cost: int
    matched: int
    decided: int


@dataclass(frozen=True)
class Reading:
    """One rule as a row meets it: each condition, in order, with whether it holds.

    `adds` is what a term of an additive set adds to each scored class. `score` is a graded tree's score or,
    for a row that matches no rule, the share of the rule that it meets or its distance to the rule's box.
    """

    number: int
    checks: tuple[tuple[Condition, bool], ...]
    matched: bool
    adds: tuple[float, ...] = ()
    score: float | None = None


@dataclass(frozen=True)
class Trace:
    """One row's decision. `rule` 0 is a tree's fallback, and `cost` is the conditions read.

    `totals` are an additive set's log odds, by scored class. A set that abstains has not `answered`; `label`
    is then the class that it leans to, and there is no `probability`. `reasons` has the strongest first.
    An amount is a `label` with a `span`, and without a `probability`.
    """

    readings: tuple[Reading, ...]
    rule: int
    label: Label
    cost: int
    totals: tuple[float, ...]
    answered: bool
    probability: float | None
    reasons: tuple[str, ...]
    span: Span | None = field(default=None, kw_only=True)


class Words(NamedTuple):
    """The phrases of tables and captions that depend on the way."""

    acts_on: str = "decides"
    selects: str = "decides"
    decided: str = "decides"
    rows_decided: str = "Rows decided"
    share_decided: str = "Share decided"
    what_counts: str = "Else counts as a rule."
    # Why a rule is idle, unless that is because of the order of the rules.
    idle: str = ""
    # Why the rules cannot be edited in a form, if they cannot.
    text_only: str = ""
