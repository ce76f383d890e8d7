"""What is said of each rule, and of the total, when one row is followed through a set."""

from dataclasses import dataclass

from rulefront.analysis.explanation import Explanation, Reading
from rulefront.data.labels import as_text
from rulefront.data.wording import counted
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Contribution:
    """A term's part in the total on view. `share` is signed, and is of the greatest part."""

    reading: Reading
    share: float
    toward: str
    text: str


def reading_verdict(ruleset: RuleSet, reading: Reading, found: Explanation) -> str:
    decides = reading.number == found.rule
    if reading.score is None:
        return ("decides" if decides else "does not apply") + ": it is the Else" * (not reading.checks)
    label = f"for “{as_text(ruleset.rules[reading.number - 1].label)}”"
    if ruleset.nearest is None:
        return f"{label} scores {reading.score:.2f}" + ", the highest" * decides
    measure = f"is {reading.score:.2f} away" if ruleset.nearest.by == "box" else f"is {reading.score:.0%} met"
    return f"{label} {measure}" + ", the nearest" * decides


def contributions(ruleset: RuleSet, found: Explanation) -> list[Contribution]:
    """The terms that the row meets, strongest first. Of several totals, the one on view is that of the class given."""
    sums = ruleset.sums
    if sums is None:
        return []
    position = sums.scored.index(found.label) if sums.against is None else 0
    # A scorecard's intercept is in log odds, not points: its threshold stands for it.
    met = [r for r in found.readings if r.matched and not (sums.per_point and r.number == len(ruleset))]
    greatest = max((abs(reading.adds[position]) for reading in met), default=0) or 1
    parts = []
    for reading in sorted(met, key=lambda reading: -abs(reading.adds[position])):
        toward = found.label if sums.against is None else sums.concerned(reading.adds)
        moved = sums.moved(reading.adds)
        text = ", ".join(f"{_signed(added)}" + f" {as_text(label)}" * (sums.against is None) for label, added in moved)
        parts.append(Contribution(reading, reading.adds[position] / greatest, as_text(toward), text))
    return parts


def sum_line(ruleset: RuleSet, found: Explanation) -> str:
    sums = ruleset.sums
    if sums is None:
        return ""
    if sums.against is None:
        best = sorted(zip(found.totals, sums.scored, strict=True), key=lambda entry: -entry[0])[:3]
        return f"The greatest totals: {', '.join(f'{_signed(total)} {as_text(label)}' for total, label in best)}."
    scored = as_text(sums.scored[0])
    if not sums.per_point:
        return f"Total {_signed(found.totals[0])}; “{scored}” needs more than 0."
    points = round(sum(reading.adds[0] for reading in found.readings[:-1]))
    return f"Total {counted(points, 'point')}; “{scored}” needs {sums.points_needed(ruleset.rules[-1].weights[0])}."


def _signed(number: float) -> str:
    return f"{number + 0.0:+.4g}"
