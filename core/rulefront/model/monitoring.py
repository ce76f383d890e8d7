"""New rows held against the training rows: what has shifted, and whether the promised score is kept."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import as_text, encode_labels, find_label
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing
from rulefront.model.amount_shifts import AmountCheck, MeanShift, amount_check, mean_shift
from rulefront.model.column_shifts import LEAST_SHARE, ColumnShift, ShareShift, column_shift
from rulefront.model.describing import confusion_of, rows_by_class, rows_by_rule
from rulefront.model.evidence import deviations, limit
from rulefront.reading.frames import read_like, under_known_names
from rulefront.reading.profiles import Profile
from rulefront.rules.bitsets import RowSets
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.model_schema import Baseline, ModelSchema, Promise
from rulefront.rules.ruleset import RuleSet

UNDECIDED = "(undecided)"
# If nothing has changed, the chance of an alert of each kind. Each is shared out among its columns or rules.
_CHANCES = {"tested columns": 0.01, "other columns": 0.006, "rules": 0.002, "decisions": 0.002, "score": 0.005}
_NO_SCHEMA = (
    "These rules were saved without a summary of their training rows, so there is nothing to compare with. "
    "Fit them again, or add them to a run on the training table and export them from there."
)
_EDITED = "The rules were changed after they were saved, so only the columns are compared."


@dataclass(frozen=True)
class ScoreCheck:
    """Balanced accuracy `now`, on so many labelled `rows`, and as `promised` by the test or the training rows."""

    now: float
    promised: float
    basis: str
    rows: int
    alert: bool

    def __str__(self) -> str:
        line = (
            f"Balanced accuracy is {self.now:.1%} on {counted(self.rows, 'labelled row')}, against {self.promised:.1%}"
        )
        if self.basis == "test":
            return f"{line} promised by the test rows."
        return f"{line} promised. That promise is a training score, which new rows usually fall short of."

    @property
    def alerts(self) -> list[str]:
        return [f"The score has fallen. {self}"] * self.alert

    @property
    def kept(self) -> list[str]:
        return [] if self.alert else [str(self)]

    @property
    def figures(self) -> dict[str, str]:
        return {f"balanced accuracy, against {self.promised:.1%} on the {self.basis} rows": f"{self.now:.1%}"}


@dataclass(frozen=True, repr=False)
class Monitoring:
    """`columns` has those with an alert first. `decisions` has each class's share, of which one is `flagged`.

    Rules that give amounts have a `mean_amount` in place of those two.
    """

    rows: int
    training_rows: int
    columns: list[ColumnShift]
    rules: list[ShareShift]
    decisions: list[ShareShift]
    flagged: ShareShift | None
    score: ScoreCheck | AmountCheck | None
    notices: list[str]
    mean_amount: MeanShift | None = None

    @property
    def alerts(self) -> list[str]:
        """A sentence for each thing that has changed by more than chance, and by enough to matter."""
        found = [f'"{c.name}" has changed (PSI {c.psi:.2f}): {"; ".join(c.findings)}.' for c in self.columns if c.alert]
        found += [
            f'The decision "{share.name}" goes to {share.now:.1%} of the rows, against {share.before:.1%} in training.'
            for share in self.decisions
            if share.alert
        ]
        if self.mean_amount and self.mean_amount.alert:
            found.append(f"The amounts have shifted. {self.mean_amount}")
        if moved := [share for share in self.rules if share.alert]:
            shown = [f"{s.name} from {s.before:.1%} to {s.now:.1%}" for s in moved[:5]] + ["..."] * (len(moved) > 5)
            found.append(f"The share of the rows has changed for {counted(len(moved), 'rule')}: {', '.join(shown)}.")
        return found + (self.score.alerts if self.score else [])

    @property
    def kept(self) -> list[str]:
        """Sentences on the figures that raise no alert."""
        mean = [str(self.mean_amount)] if self.mean_amount and not self.mean_amount.alert else []
        return mean + (self.score.kept if self.score else [])

    @property
    def alert(self) -> bool:
        return bool(self.alerts)

    @property
    def verdict(self) -> str:
        against = f"{counted(self.rows, 'row')}, held against {counted(self.training_rows, 'training row')}"
        return f"{counted(len(self.alerts), 'alert') if self.alert else 'No alert'} in {against}."

    def to_data(self) -> dict[str, Any]:
        data = {name: value for name, value in asdict(self).items() if name != "mean_amount" or value}
        return {"alert": self.alert, "alerts": self.alerts, **data}

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self.alerts, *self.kept, *self.notices])


def monitor(rules: RuleSet, X: Any, y: Any = None) -> Monitoring:
    """What has shifted between a set's training rows and the frame `X`. With `y`, also the score.

    >>> from rulefront import learner, read_table
    >>> table = read_table("german")
    >>> rules = learner("cart").fit(table.X, table.y).ruleset_
    >>> found = monitor(rules, table.X.assign(age=table.X["age"] * 12))
    >>> [column.name for column in found.columns if column.alert]
    ['age']
    """
    schema = schema_of(rules)
    frame = under_known_names(X, {*schema.columns, *rules.columns})
    if len(frame) == 0:
        raise InputError("There are no rows to monitor.")
    titles = set(map(str, frame.columns))
    others = {name: c.profile for name, c in schema.columns.items() if name in titles and name not in rules.columns}
    frame = read_like(rules.read(frame), others, lenient=True)
    rows = RowSets(Features.of(frame, [*rules.columns, *others]))
    absent = [name for name in schema.columns if name not in titles]
    notices = [f"Not compared, since the new rows lack them: {listing(absent)}."] if absent else []
    return shifts(rules, rows, rules.decide(rows), y, notices)


def schema_of(rules: RuleSet) -> ModelSchema:
    if not isinstance(rules, RuleSet):
        raise InputError("Expected a RuleSet, such as a fitted learner's ruleset_.")
    if rules.schema is None:
        raise InputError(_NO_SCHEMA)
    return rules.schema


def shifts(
    rules: RuleSet, rows: RowSets, decisions: Decisions, y: Any = None, notices: Iterable[str] = ()
) -> Monitoring:
    """For rows that are read and decided already."""
    schema, notices = schema_of(rules), list(notices)
    columns = []
    for kind, tested in (("tested columns", True), ("other columns", False)):
        names = [
            name for name in schema.columns if name in rows.features.positions and (name in rules.columns) == tested
        ]
        chance = _CHANCES[kind] / max(len(names), 1)
        columns += [column_shift(name, schema.columns[name], rows.features, tested, chance) for name in names]
    columns.sort(key=lambda column: (not column.alert, not column.tested, -column.psi))
    if (baseline := rules.baseline) is None:
        return Monitoring(len(rows), schema.rows, columns, [], [], None, None, [*notices, _EDITED])

    by_rule = zip(baseline.by_rule, rows_by_rule(rules, rows, decisions), strict=True)
    counts = {f"rule {number}": pair for number, pair in enumerate(by_rule) if number or any(pair)}
    freedom = _freedom(rules, schema)
    moved = _share_shifts(counts, schema.rows, len(rows), _CHANCES["rules"], freedom)
    if baseline.given and (amounts := decisions.amounts) is not None:
        mean = mean_shift(baseline.given, schema.rows, amounts[0], _CHANCES["decisions"])
        check = None if y is None else amount_check(schema, amounts, y, freedom, _CHANCES["score"], notices)
        return Monitoring(len(rows), schema.rows, columns, moved, [], None, check, notices, mean)
    by_class = rows_by_class(rules, decisions)
    decided = {label: (baseline.by_class.get(label, 0), count) for label, count in by_class.items()}
    if decisions.answered is not None:
        decided[UNDECIDED] = (schema.rows - sum(baseline.by_class.values()), len(rows) - sum(by_class.values()))
    shares = _share_shifts(decided, schema.rows, len(rows), _CHANCES["decisions"], freedom)
    flagged = next((share for share in shares if share.name == baseline.flagged), None)
    score = None if y is None else _score_check(rules, baseline, decisions, y, freedom, notices)
    return Monitoring(len(rows), schema.rows, columns, moved, shares, flagged, score, notices)


def _freedom(rules: RuleSet, schema: ModelSchema) -> float:
    """How much room the learner had to fit chance: the logarithm of the number of sets as long as this one."""
    cuts = {frozenset((condition, ~condition)) for condition in rules.conditions}
    return (len(cuts) + sum(rule.linear is not None for rule in rules.rules)) * math.log(
        2 * max(len(schema.columns), 1)
    )


def _share_shifts(
    counts: dict[str, tuple[int, int]], rows_before: int, rows: int, chance: float, freedom: float
) -> list[ShareShift]:
    before, now = np.array(list(counts.values())).T
    # The rules were shaped to the training rows, whose shares are therefore less sure than their number says.
    worth = 1 / (2 + math.sqrt(freedom) / 2)
    beyond = np.abs(deviations(before * worth, rows_before * worth, now, rows)) > limit(chance / len(counts))
    old, new = before / rows_before, now / rows
    change, smaller = np.abs(new - old), np.minimum(np.minimum(old, new), 1 - np.maximum(old, new))
    # A rare class matters when it doubles or halves, and a common one when it moves by a tenth.
    matters = ((change >= LEAST_SHARE) & (change >= smaller / 10)) | (
        (change >= LEAST_SHARE / 10) & (change >= smaller / 2)
    )
    return [ShareShift(*s) for s in zip(counts, old.tolist(), new.tolist(), (beyond & matters).tolist(), strict=True)]


def _score_check(
    rules: RuleSet, baseline: Baseline, decisions: Decisions, y: Any, freedom: float, notices: list[str]
) -> ScoreCheck | None:
    positions = _positions(y, rules, notices)
    if len(positions) != len(decisions.label):
        raise InputError(f"There are {len(decisions.label)} rows and {len(positions)} labels; each row needs one.")
    # Unlabelled rows are counted in a last row, which is dropped.
    confusion = confusion_of(rules, decisions, positions, [*rules.classes, ""])[:-1]
    promise = baseline.promise
    assert promise is not None
    if not confusion.any():
        notices.append("No row has a label, so there is no score.")
        return None
    now = Promise.of("test", rules.classes, confusion)
    shared = [label for label in now.rows if label in promise.rows]
    if len(shared) < len(promise.rows):
        lacking = listing(label for label in promise.rows if label not in shared)
        notices.append(f"No new row is labelled {lacking}, so the score is that of the other classes.")
    alert = False
    if shared:
        (new, new_variance), (old, old_variance) = now.recall(shared), promise.recall(shared)
        allowed = limit(2 * _CHANCES["score"]) * math.sqrt(new_variance + old_variance)
        if promise.basis == "training":
            # Occam's bound on how much a training score flatters.
            allowed += math.sqrt(freedom * sum(1 / promise.rows[label] for label in shared) / 4) / len(shared)
        alert = old - new > max(allowed, LEAST_SHARE)
    return ScoreCheck(now.score, promise.score, promise.basis, int(confusion.sum()), alert)


def _positions(y: Any, rules: RuleSet, notices: list[str]) -> np.ndarray:
    """Each row's class among the set's, or one past the last where it has none of them."""
    labels = pd.Series(np.asarray(y, dtype=object).ravel())
    found, codes = encode_labels(labels.fillna(""))
    spelled = Profile("categorical", frozenset(map(as_text, rules.classes))).spelled([*map(as_text, found)])
    places: Sequence[int | None] = [None if text is None else find_label(text, rules.classes) for text in spelled]
    unknown = [text for text, place in zip(spelled, places, strict=True) if text is not None and place is None]
    if unknown and all(place is None for place in places):
        raise InputError(f"The rules predict {listing(rules.classes)}, but the target holds {listing(unknown)}.")
    if unknown:
        notices.append(f"Rows of classes that training did not have are left out of the score: {listing(unknown)}.")
    return np.array([len(rules.classes) if place is None else place for place in places], dtype=np.intp)[codes]
