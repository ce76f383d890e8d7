"""Constraints as the user states them, and as a run stores them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulefront.data.labels import Label, as_text
from rulefront.errors import InputError
from rulefront.rules.constraints.first_rules import parse_first
from rulefront.rules.text_writer import label_text, rule_premises_text

DIRECTIONS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Constraints:
    """As a `monotone` column rises, the class of interest only comes ("up") or only goes ("down").
    An amount only rises, or only falls.

    `first` is rule text without Else, and every set starts with it. `forbid` has columns, and conditions such as
    `age > 60`, that the other rules may not use.

    >>> Constraints({"income": "down"}, forbid="sex").sentences("bad")
    ['A higher "income" never turns a decision into "bad".', 'No learned rule uses: sex.']
    """

    monotone: Mapping[str, str] = field(default_factory=dict)
    first: str = ""
    forbid: Sequence[str] = ()

    def __post_init__(self) -> None:
        monotone, first = self.monotone or {}, self.first or ""
        forbid = [self.forbid] if isinstance(self.forbid, str) else self.forbid or ()
        if not isinstance(monotone, Mapping):
            raise InputError('monotone gives each column a direction, as in {"Income": "down"}.')
        directions = {str(column): str(way).strip().casefold() for column, way in monotone.items()}
        for column, way in directions.items():
            if way not in DIRECTIONS:
                raise InputError(f'The direction of "{column}" must be "up" or "down", not "{way}".')
        if not isinstance(first, str):
            raise InputError("The rules that come first are given as rule text, as in IF age < 18 THEN bad.")
        object.__setattr__(self, "monotone", directions)
        object.__setattr__(self, "first", first.rstrip())
        object.__setattr__(self, "forbid", tuple(dict.fromkeys(filter(None, (str(each).strip() for each in forbid)))))

    def __bool__(self) -> bool:
        return bool(self.monotone or self.first or self.forbid)

    def sentences(self, positive: Label | None) -> list[str]:
        """Plain text for a reader. `positive` is the class of interest, which amounts do not have."""
        found = [direction_sentence(column, DIRECTIONS[way], positive) for column, way in self.monotone.items()]
        for number, rule in enumerate(parse_first(self.first), start=1):
            found.append(f"Rule {number} of every set is: IF {rule_premises_text(rule)} THEN {label_text(rule.label)}.")
        if self.forbid:
            found.append(f"No learned rule uses: {'; '.join(self.forbid)}.")
        return found


def direction_sentence(column: str, direction: int, positive: Label | None) -> str:
    if positive is None:
        return f'A higher "{column}" never {"lowers" if direction > 0 else "raises"} the amount.'
    return f'A {"lower" if direction > 0 else "higher"} "{column}" never turns a decision into "{as_text(positive)}".'
