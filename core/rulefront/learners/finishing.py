"""From a learner's draft to the rule set that is shown and scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rulefront.learners.probabilities import with_probabilities as with_probabilities
from rulefront.learners.training import Training
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Premise, Threshold, without_needless_gaps
from rulefront.rules.rounding import Rounder
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.simplify import Simplifier


@dataclass(frozen=True)
class Draft:
    """Each rule is its conditions and a class position; a list ends in Else, a rule without conditions.

    Conditions may say "or missing" freely: it is kept only on columns with gaps in training.
    `notes` are plain sentences for the reader on how this set came about. With `keep_all`, simplifying
    only shortens each rule: one that gives Else's class then still spares its rows the reading of all the others.
    """

    kind: Literal["tree", "list", "unordered"]
    rules: Sequence[tuple[Sequence[Condition], int]]
    notes: Sequence[str] = ()
    keep_all: bool = False


@dataclass(frozen=True)
class Finished:
    ruleset: RuleSet
    rules_before_simplifying: int
    notes: tuple[str, ...] = ()


def finish(draft: Draft, training: Training, simplify: bool) -> Finished:
    rules = tuple((tuple(conditions), int(label)) for conditions, label in draft.rules)
    # Many trials of a search give the same draft.
    key = ("finished", draft.kind, rules, draft.keep_all, simplify)
    ruleset = training.shared(key, lambda: _ruleset(draft, training, simplify))
    return Finished(ruleset, len(rules), tuple(draft.notes))


def tidied(ruleset: RuleSet, training: Training, simplify: bool = True) -> RuleSet:
    """A set whose rules have changed class: with neighbours of one class joined, and its probabilities counted anew."""
    if ruleset.way.reads_all:
        return ruleset
    if simplify and ruleset.kind in ("tree", "list") and not any(rule.supporting for rule in ruleset.rules):
        simplifier, size = training.shared("simplifier", lambda: Simplifier(training.rows)), len(ruleset) + 1
        # Two leaves that were joined may then join a third.
        while len(ruleset) < size:
            size, ruleset = len(ruleset), simplifier(ruleset)
    return with_probabilities(ruleset, training)


def rounded(premise: Premise, training: Training) -> Premise:
    """With the roundest thresholds that split the training rows alike."""
    if isinstance(premise, AllOf | AnyOf):
        return replace(premise, parts=tuple(rounded(part, training) for part in premise.parts))
    if isinstance(premise, Threshold):
        return training.shared("rounder", lambda: Rounder(training.features))(premise)
    return premise


def cleared(premises: Sequence[Condition], training: Training) -> tuple[Condition, ...]:
    """For rules that are not simplified: no threshold sits on a value. Without weights too, they are as published."""
    if not training.weighs_classes:
        return tuple(premises)
    rounder = training.shared("rounder", lambda: Rounder(training.features))
    return tuple(rounder.cleared(each) if isinstance(each, Threshold) else each for each in premises)


def _ruleset(draft: Draft, training: Training, simplify: bool) -> RuleSet:
    gaps = training.features.with_gaps
    drafted = draft.rules if simplify else [(cleared(conditions, training), label) for conditions, label in draft.rules]
    rules = tuple(
        Rule(tuple(without_needless_gaps(condition, gaps) for condition in conditions), training.classes[label])
        for conditions, label in drafted
    )
    ruleset = RuleSet(draft.kind, rules, training.classes[training.majority], training.classes)
    if simplify:
        simplifier = training.shared("simplifier", lambda: Simplifier(training.rows))
        ruleset = simplifier.each_rule(ruleset) if draft.keep_all else simplifier(ruleset)
    return with_probabilities(ruleset, training)
