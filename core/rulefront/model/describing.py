"""The schema that a rule set is saved with, drawn from its training rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulefront.data.distribution import Distribution
from rulefront.data.features import Column, Features
from rulefront.data.labels import Label, as_text, find_label
from rulefront.data.notation import Notation
from rulefront.data.table import Table
from rulefront.reading.profiles import Profile, profiles_of
from rulefront.rules.bitsets import RowSets
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.model_schema import (
    AmountPromise,
    AmountsGiven,
    Baseline,
    ColumnRecord,
    ModelSchema,
    Promise,
    fingerprint,
    inferred_profiles,
)
from rulefront.rules.ruleset import RuleSet, UncodedSource

# A rarer category may be a person's name, so it is written out only if a rule names it.
_COMMON, _MOST_NAMED = 5, 100
_MOST_DIGESTS = {"tested": 10_000, "other": 200}
_MOST_CELLS_KEPT = 1_000_000


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """`y` holds positions in `classes`. `whole` has all the table's columns, if these rows are only some of it."""

    features: Features
    y: np.ndarray
    classes: Sequence[Label]
    notations: Mapping[str, Notation]
    target: str | None = None
    whole: Features | None = None
    amounts: np.ndarray | None = None

    def schema_source(self, rules: RuleSet) -> ModelSchema | Callable[[], ModelSchema]:
        """The schema of few rows waits until it is needed, as it takes much of a small fit. Many are not kept alive."""
        coded = any(notation.recodes_numbers for notation in self.notations.values())
        waits = self.features.matrix.size <= _MOST_CELLS_KEPT and not coded
        return UncodedSource(self.schema_for, rules) if waits else self.schema_for(rules)

    def schema_for(
        self, rules: RuleSet, promise: Promise | AmountPromise | None = None, flagged: Label | None = None
    ) -> ModelSchema:
        """Without a `promise`, it is the score on these rows. By default the rarest class is the one `flagged`."""
        tested, rows = inferred_profiles(rules.rules), RowSets(self.features)
        columns = {
            column.name: self._categories(column, tested.get(column.name))
            if column.categorical
            else self._numeric[column.name]
            for column in self.features.columns
        }
        decisions = rules.decide(rows)
        identity = fingerprint(rules.lines()), rows_by_rule(rules, rows, decisions)
        if self.amounts is not None and decisions.amounts is not None:
            if not isinstance(promise, AmountPromise):
                promise = AmountPromise.of("training", decisions.amounts, self.amounts)
            given = AmountsGiven(float(decisions.amounts[0].mean()), float(decisions.amounts[0].std()))
            profile = Profile.of_numbers(self.amounts, self.notations.get(self.target or "", Notation()))
            baseline = Baseline(*identity, amounts=promise, given=given)
            return ModelSchema(len(self.y), columns, baseline, self.target, profile)
        assert not isinstance(promise, AmountPromise)
        rarest = self.classes[int(np.bincount(self.y, minlength=len(self.classes)).argmin())]
        baseline = Baseline(
            *identity,
            rows_by_class(rules, decisions),
            as_text(rarest if flagged is None else flagged),
            promise or Promise.of("training", self.classes, confusion_of(rules, decisions, self.y, self.classes)),
        )
        return ModelSchema(len(self.y), columns, baseline, self.target)

    @cached_property
    def _numeric(self) -> dict[str, ColumnRecord]:
        return {
            column.name: ColumnRecord(
                Profile.of_numbers(cells, self._notation(column)), Distribution.of_numbers(cells, column.codes)
            )
            for column, cells in zip(self.features.columns, self.features.matrix, strict=True)
            if not column.categorical
        }

    def _categories(self, column: Column, tested: Profile | None) -> ColumnRecord:
        counts, gaps = category_counts(self.features, column.name)
        commonest = sorted(counts, key=lambda value: -counts[value])[:_MOST_NAMED]
        named = {value for value in commonest if counts[value] >= _COMMON} | (tested.values if tested else set())
        profile = Profile.of_categories(named, self._notation(column))
        # A value that the table keeps apart must not be read later as a gap, or as another that it resembles.
        unnamed = [
            value for value in (self.whole or self.features).column(column.name)[0].values or () if value not in named
        ]
        read = zip(unnamed, profile.spelled(unnamed), strict=True)
        apart = {value for value, spelling in read if spelling is None or spelling in named}
        most = _MOST_DIGESTS["tested" if tested else "other"]
        return ColumnRecord(
            replace(profile, values=profile.values | apart), Distribution.of_categories(counts, gaps, named, most)
        )

    def _notation(self, column: Column) -> Notation:
        notation = self.notations.get(column.name, Notation())
        codes = tuple(sorted(column.codes))
        return notation if codes == notation.codes else replace(notation, codes=codes)


def with_target_of(rules: RuleSet, table: Table) -> RuleSet:
    """The rules, knowing how the table's file wrote its amounts. A learner sees only the numbers."""
    schema = rules.schema
    if schema is None or schema.target_profile is None:
        return rules
    return rules.with_schema(replace(schema, target_profile=profiles_of(table)[table.target]))


def with_flagged(rules: RuleSet, label: Label) -> RuleSet:
    """The rules with another class of interest in their schema."""
    schema = rules.schema
    return rules.with_schema(schema and replace(schema, baseline=replace(schema.baseline, flagged=as_text(label))))


def category_counts(features: Features, name: str) -> tuple[dict[str, int], int]:
    """The rows that hold each value, and those that hold none."""
    column, cells = features.column(name)
    present = cells[~np.isnan(cells)]
    found, counts = np.unique(present, return_counts=True)
    texts = [column.values[int(code)] if column.values else as_text(code) for code in found.tolist()]
    return dict(zip(texts, counts.tolist(), strict=True)), len(cells) - len(present)


def rows_by_rule(rules: RuleSet, rows: RowSets, decisions: Decisions) -> tuple[int, ...]:
    """The rows that each rule decides or, where rules add up, that it matches."""
    if rules.way.rules_compete:
        return tuple(np.bincount(decisions.rule, minlength=len(rules) + 1).tolist())
    return (0, *(rows.meeting_all(rule.premises).bit_count() for rule in rules.rules))


def rows_by_class(rules: RuleSet, decisions: Decisions) -> dict[str, int]:
    """A row on which the set abstains counts for no class."""
    labels = decisions.label if decisions.answered is None else decisions.label[decisions.answered]
    counts = np.bincount(labels, minlength=len(rules.classes)).tolist()
    return dict(zip(map(as_text, rules.classes), counts, strict=True))


def confusion_of(rules: RuleSet, decisions: Decisions, y: np.ndarray, classes: Sequence[Label]) -> np.ndarray:
    """True classes by decided ones, with a last column for decisions that are none of `classes`."""
    found = [find_label(label, classes) for label in rules.classes]
    decided = np.array([len(classes) if position is None else position for position in found])[decisions.label]
    width = len(classes) + 1
    return np.bincount(y * width + decided, minlength=len(classes) * width).reshape(-1, width)
