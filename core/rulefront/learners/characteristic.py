"""Characteristic rules from any learner's: supporting conditions, and the nearest rule for unmatched rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rulefront.data.features import as_frame
from rulefront.data.labels import find_label
from rulefront.data.notation import notations_of
from rulefront.errors import InputError, listing
from rulefront.learners.codes import with_codes_apart
from rulefront.learners.declaration import Real, Whole, check_value
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight
from rulefront.learners.yes_no import yes_no_features
from rulefront.metrics.rows import labelled_rows
from rulefront.model.describing import TrainingRows
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold, numbers_of
from rulefront.rules.deciding.nearest import column_gap
from rulefront.rules.readings import Nearest
from rulefront.rules.rejoining import Rejoiner
from rulefront.rules.ruleset import Rule, RuleSet

SUPPORTING = Whole(0, 100)


def why_not(ruleset: RuleSet) -> str | None:
    """Why a set cannot be made characteristic, or None if it can."""
    if not ruleset.length:
        return "This set gives every row the same class, so it has no rule to add conditions to."
    return ruleset.way.why_rules_describe_no_class()


def make_characteristic(
    rules: RuleSet, X: Any, y: Any, *, class_weight: ClassWeight = "balanced", **options: Any
) -> RuleSet:
    """An unordered set whose rules match the same training rows, each with up to `supporting=5` more conditions.

    Each of those shuts out at least the share `least_excluded=0.2` of the other classes. Rows that no rule matches
    go to the nearest rule or, with `unmatched="box"`, the nearest box. They stay undecided as `floor` and `margin` say.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"legs": [2, 2, 4, 4], "coat": ["down", "down", "fur", "fur"]})
    >>> rules = RuleSet.from_text('IF legs <= 3 THEN "hen"\\nIF legs > 3 THEN "cat"\\nOTHERWISE "cat"')
    >>> make_characteristic(rules, X, ["hen", "hen", "cat", "cat"]).rules[0].columns
    ('legs', 'coat')
    """
    rows = labelled_rows([rules], X, y, all_columns=True)
    present = rows.classes[: rows.y.max() + 1]
    made = characteristic_on(rules, Training(rows.features, rows.y, present, class_weight=class_weight), **options)
    notations = {**notations_of(as_frame(X)), **{name: profile.notation for name, profile in rules.profiles.items()}}
    target = getattr(y, "name", None)
    learned_on = TrainingRows(rows.features, rows.y, present, notations, None if target is None else str(target))
    return made.with_schema(learned_on.schema_for(made))


def characteristic_on(
    ruleset: RuleSet,
    training: Training,
    *,
    supporting: int = 5,
    least_excluded: float = 0.2,
    unmatched: Literal["rule", "box"] = "rule",
    floor: float = 0.0,
    margin: float = 0.0,
) -> RuleSet:
    if reason := why_not(ruleset):
        raise InputError(reason)
    check_value("supporting", supporting, SUPPORTING)
    for name, share in {"least_excluded": least_excluded, "floor": floor, "margin": margin}.items():
        check_value(name, share, Real(0, 1))
    nearest = Nearest(unmatched, floor, margin)
    rules = [_own_part(rule, training) for rule in ruleset.with_codes(training.features.codes).rules]
    if ruleset.fallback is not None:
        # Ties go to the rule listed first. Only the order of rules that overlap says something, and must stay.
        rules = most_reliable_first(rules, training) if _disjoint(rules, training) else rules
        rules.append(_own_part(Rule((), ruleset.fallback), training))
    extended = [supported(rule, training, supporting, least_excluded) for rule in rules[:-1]]
    return with_nearest([*extended, rules[-1]], training, nearest)


def most_reliable_first(rules: Sequence[Rule], training: Training) -> list[Rule]:
    """By (p + 1) / (p + n + 2) on all training rows."""

    def laplace(rule: Rule) -> float:
        weights = training.weigh(training.rows.meeting_all(rule.premises))
        return round((weights[training.classes.index(rule.label)] + 1) / (weights.sum() + 2), 12)

    return sorted(rules, key=laplace, reverse=True)


def supported(rule: Rule, training: Training, most: int, least_excluded: float) -> Rule:
    """The rule with further conditions that all its training rows meet, the most accurate alone first."""
    if not (most and training.rows.meeting_all(rule.premises)):
        return rule
    features, label = yes_no_features(with_codes_apart(training)), training.classes.index(rule.label)
    matched = features.pack(training.rows.mask(rule.premises))
    inside, outside = features.rates(label)
    met_by_all = features.count([matched])[0].sum(axis=1) == matched.bit_count()
    fitting = np.flatnonzero(met_by_all & (inside > outside) & (outside <= round(1 - least_excluded, 12)))
    tested = {side for condition in rule.conditions for side in _sides(condition)}
    added: list[Condition] = []
    for feature in fitting[np.argsort(-features.merits(label)[fitting], kind="stable")]:
        condition = Rejoiner(training.features).condition(features.conditions[feature])
        # A test for a gap cannot stand in for a missing value, which is what supporting conditions are for.
        if len(added) < most and not isinstance(condition, Missing) and tested.isdisjoint(_sides(condition)):
            added.append(condition)
            tested.update(_sides(condition))
    return replace(rule, premises=(*rule.premises, *added), supporting=len(added))


def with_nearest(rules: Sequence[Rule], training: Training, nearest: Nearest) -> RuleSet:
    """The unordered set of rules that end in Else."""
    ruleset = with_probabilities(RuleSet("unordered", tuple(rules), classes=training.classes), training)
    rules = ruleset.rules
    if nearest.by == "box":
        nearest = replace(nearest, ranges=_ranges(ruleset, training))
        rules = [replace(rule, gaps=_mean_gaps(rule, nearest, training)) for rule in rules]
    ruleset = RuleSet("unordered", tuple(rules), classes=training.classes, nearest=nearest)
    # The published estimate rests only on the rows that match a rule in full.
    return with_probabilities(ruleset, training) if training.weighs_classes else ruleset


def _own_part(rule: Rule, training: Training) -> Rule:
    """Without supporting conditions, and with its class spelled as the training rows spell it."""
    label = find_label(rule.label, training.classes)
    if label is None:
        raise InputError(f'The rules name the class "{rule.label}", but the rows have {listing(training.classes)}.')
    return Rule(rule.own_premises, training.classes[label])


def _disjoint(rules: Sequence[Rule], training: Training) -> bool:
    seen = 0
    for rule in rules:
        matched = training.rows.meeting_all(rule.premises)
        if matched & seen:
            return False
        seen |= matched
    return True


def _sides(condition: Condition) -> list[tuple[str, str]]:
    """The directions in which a condition bounds its column."""
    if isinstance(condition, Threshold):
        return [(condition.column, condition.op[0])]
    return [(condition.column, side) for side in "<>" if isinstance(condition, OneOf)]


def _ranges(ruleset: RuleSet, training: Training) -> tuple[tuple[str, float], ...]:
    ranges = []
    for column in dict.fromkeys(c.column for c in ruleset.conditions if isinstance(c, Threshold)):
        cells = numbers_of(training.features, column)
        width = float(np.fmax.reduce(cells)) - float(np.fmin.reduce(cells))
        if 0 < width < 1e308:
            ranges.append((column, float(f"{width:.4g}")))
    return tuple(ranges)


def _mean_gaps(rule: Rule, nearest: Nearest, training: Training) -> tuple[tuple[str, float], ...]:
    gaps = []
    for column in rule.columns:
        known = ~np.isnan(training.features.codes_apart.column(column)[1])
        if known.any():
            gaps.append((column, float(f"{column_gap(rule, column, nearest, training.features)[known].mean():.3g}")))
    return tuple(gaps)
