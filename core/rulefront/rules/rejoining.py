"""From tests of `Features.codes_apart`, which is what learners see, back to tests of the user's own columns."""

from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.features import ANY_NUMBER, Features
from rulefront.data.labels import as_text
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, OneOf, Premise, Threshold, number_in
from rulefront.rules.regions import Interval, box_of, conditions_of, is_empty
from rulefront.rules.rule import Rule
from rulefront.rules.ruleset import RuleSet


class Rejoiner:
    """`features` are the training rows as they are, with the codes among the numbers."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._codes = features.codes

    def __call__(self, ruleset: RuleSet) -> RuleSet:
        """Each row matches the rules that it did. What a rule says of one column is said in the fewest conditions."""
        if ruleset.kind == "graded":
            # Each condition has a worth of its own, so none can be merged with another.
            rules = [replace(rule, premises=tuple(map(self._each, rule.premises))) for rule in ruleset.rules]
        else:
            rules = [self._rule(rule) for rule in ruleset.rules]
            # A learner that combines paths may ask for a number and a code in one cell.
            rules = [rule for rule in rules if not self._is_impossible(rule)] or rules
        nearest = ruleset.nearest if len(rules) > 1 else None
        return replace(ruleset, rules=tuple(rules), nearest=nearest)

    def condition(self, old: Condition) -> Condition:
        """The one condition that the same rows meet."""
        name = self._features.code_columns.get(old.column, old.column)
        if name not in self._codes:
            return old
        codes = self._codes[name]
        texts, gaps = frozenset(map(as_text, codes)), name in self._features.with_gaps
        if isinstance(old, Threshold):
            named = codes if old.or_missing else old.or_codes
            return Threshold(name, old.op, old.value, old.or_missing and gaps, codes, named)
        if isinstance(old, Missing) and name != old.column:
            return Missing(name, old.negated)
        if isinstance(old, Missing):
            return OneOf(name, texts, old.negated, gaps and not old.negated, codes)
        if name == old.column:
            # Among the numbers, a code is a gap.
            values = old.values | texts if old.or_missing != old.negated else old.values - texts
            negated = old.negated
        elif ANY_NUMBER in old.values:
            values, negated = texts - old.values, not old.negated
        else:
            values, negated = old.values, old.negated
        return OneOf(name, values, negated, old.or_missing and gaps, codes) if values else Missing(name, negated)

    def _each(self, old: Premise) -> Premise:
        if isinstance(old, AllOf | AnyOf):
            return replace(old, parts=tuple(map(self._each, old.parts)))
        return self.condition(old)

    def _rule(self, old: Rule) -> Rule:
        if term := old.linear:
            return replace(old, linear=replace(term, codes=self._codes.get(term.column, frozenset())))
        own = self._merged([*map(self._each, old.own_premises)])
        supporting = self._merged([*map(self._each, old.supporting_premises)])
        supporting = tuple(premise for premise in supporting if not self._is_implied(premise, own))
        new = replace(old, premises=(*own, *supporting), supporting=len(supporting))
        return replace(new, gaps=tuple(gap for gap in old.gaps if gap[0] in new.columns))

    def _merged(self, premises: Sequence[Premise]) -> tuple[Premise, ...]:
        """Premises that must all hold. Those on a column with codes stand where the first of them did."""
        merged: list[Premise] = []
        done = set[str]()
        for premise in premises:
            if isinstance(premise, AllOf | AnyOf):
                parts = self._merged(premise.parts) if isinstance(premise, AllOf) else self._options(premise.parts)
                merged.append(parts[0] if len(parts) == 1 else replace(premise, parts=parts))
            elif premise.column not in self._codes:
                merged.append(premise)
            elif premise.column not in done:
                done.add(premise.column)
                merged += self._fewest(_tests_of(premise.column, premises))
        return tuple(merged)

    def _options(self, premises: Sequence[Premise]) -> tuple[Premise, ...]:
        return tuple(dict.fromkeys(self._merged([premise])[0] for premise in premises))

    def _fewest(self, tests: list[Condition]) -> Sequence[Condition]:
        column, box = tests[0].column, box_of(tests)
        if len(tests) == 1 or box is None or is_empty(region := box[column]):
            return tests
        if isinstance(region, Interval) and region.codes:
            # The thresholds keep their own signs, which a region would turn into <= and >.
            named = frozenset(map(number_in, region.or_codes))
            bounds = (test for test in tests if isinstance(test, Threshold))
            return [replace(bound, or_missing=region.missing, or_codes=named) for bound in bounds]
        shortest = conditions_of(box)
        return [replace(c, codes=self._codes[column]) if isinstance(c, OneOf) else c for c in shortest] or tests

    def _is_implied(self, premise: Premise, others: Sequence[Premise]) -> bool:
        if isinstance(premise, AllOf | AnyOf) or premise.column not in self._codes:
            return False
        known = _tests_of(premise.column, others)
        return bool(known) and (box := box_of(known)) is not None and box == box_of([*known, premise])

    def _is_impossible(self, rule: Rule) -> bool:
        boxes = (box_of(_tests_of(column, rule.premises)) for column in rule.columns if column in self._codes)
        return any(is_empty(region) for box in boxes if box for region in box.values())


def _tests_of(column: str, premises: Sequence[Premise]) -> list[Condition]:
    return [premise for premise in premises if not isinstance(premise, AllOf | AnyOf) and premise.column == column]
