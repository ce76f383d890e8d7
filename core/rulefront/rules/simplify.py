"""Shorter ways to say the same: simplifying never changes the class of a training row."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import reduce

from rulefront.data.labels import Label
from rulefront.rules.bitsets import RowSets
from rulefront.rules.branches import first_split
from rulefront.rules.coding import with_codes
from rulefront.rules.conditions import Premise, Threshold, without_needless_gaps
from rulefront.rules.regions import (
    EVERYTHING,
    Interval,
    Region,
    RuleBox,
    ValueSet,
    adjoin,
    box_of,
    conditions_of,
    hull,
    intersection,
    is_empty,
)
from rulefront.rules.rounding import Rounder
from rulefront.rules.ruleset import Rule, RuleSet

# Such a column will never hold a third value, so "is not false" can be said as "is true".
_OPPOSITES = ({"true", "false"}, {"yes", "no"})


@dataclass(frozen=True)
class _Leaf:
    box: RuleBox
    label: Label


class Simplifier:
    """Simplifies rule sets against one table of training rows. Rule probabilities are dropped."""

    def __init__(self, rows: RowSets) -> None:
        self._rows = rows
        self._features = rows.features
        self._round = Rounder(rows.features)

    def __call__(self, ruleset: RuleSet) -> RuleSet:
        rules = self._all_rounded(ruleset)
        shorter = self._tree(rules) if ruleset.kind == "tree" else self._list(rules)
        return replace(ruleset, rules=with_codes(shorter, self._features.codes))

    def each_rule(self, ruleset: RuleSet) -> RuleSet:
        """Shorten the rules one by one, and drop none."""
        shorter = [*map(self._shortened, self._all_rounded(ruleset))]
        return replace(ruleset, rules=with_codes(shorter, self._features.codes))

    def _all_rounded(self, ruleset: RuleSet) -> list[Rule]:
        rules = with_codes(ruleset.rules, self._features.codes)
        return [Rule(tuple(map(self._rounded, rule.premises)), rule.label) for rule in rules]

    def _shortened(self, rule: Rule) -> Rule:
        box = box_of(rule.premises)
        if box is None:
            return rule
        return self._rule(_Leaf({column: self._shortest(column, region) for column, region in box.items()}, rule.label))

    def _rounded(self, premise: Premise) -> Premise:
        return self._round(premise) if isinstance(premise, Threshold) else premise

    def _list(self, rules: list[Rule]) -> tuple[Rule, ...]:
        kept = []
        undecided = self._rows.everyone
        default = rules[-1].label
        for rule in rules[:-1]:
            decided = self._rows.meeting_all(rule.premises) & undecided
            if not decided:
                continue
            undecided ^= decided
            rule = self._shortened(rule)
            if not rule.premises:
                default = rule.label
                break
            kept.append(rule)
        while kept and kept[-1].label == default:
            kept.pop()
        return (*kept, Rule((), default))

    def _tree(self, rules: list[Rule]) -> tuple[Rule, ...]:
        leaves = []
        for rule in rules:
            box = box_of(rule.premises)
            if box is None:
                return tuple(rules)
            if not any(self._impossible(column, region) for column, region in box.items()):
                leaves.append(_Leaf(box, rule.label))
        merged = self._merge(leaves, tested=frozenset()) if leaves else None
        return tuple(rules) if merged is None else tuple(map(self._rule, merged))

    def _impossible(self, column: str, region: Region) -> bool:
        return region.no_values and not (region.missing and column in self._features.with_gaps)

    def _merge(self, leaves: list[_Leaf], tested: frozenset[str]) -> list[_Leaf] | None:
        """Join sibling leaves of one class, from the bottom up. None if the rules form no tree."""
        if len(leaves) == 1:
            return leaves
        split = first_split([leaf.box for leaf in leaves], range(len(leaves)))
        if split is None:
            return None
        column, groups = split
        branches: list[list[_Leaf]] = []
        for _, group in groups:
            branch = self._merge([leaves[index] for index in group], tested | {column})
            if branch is None:
                return None
            branches.append(branch)
        branches = _join_siblings(branches, column)
        if column not in tested:
            branches = self._reword(branches, column)
        return [leaf for branch in branches for leaf in branch]

    def _reword(self, branches: list[list[_Leaf]], column: str) -> list[list[_Leaf]]:
        """Say each value set of a column's first split in its shorter form, keeping the branches disjoint."""
        regions = [reduce(hull, (leaf.box.get(column, EVERYTHING) for leaf in branch)) for branch in branches]
        reworded = []
        for index, branch in enumerate(branches):
            shortest = self._shortest(column, regions[index])
            others = (other for position, other in enumerate(regions) if position != index)
            if shortest != regions[index] and all(is_empty(intersection(shortest, other)) for other in others):
                whole, regions[index] = regions[index], shortest
                branch = [
                    _Leaf(leaf.box | {column: self._within(leaf.box[column], whole, shortest)}, leaf.label)
                    for leaf in branch
                ]
            reworded.append(branch)
        return reworded

    @staticmethod
    def _within(region: Region, whole: Region, shortest: Region) -> Region:
        return shortest if region == whole else intersection(region, shortest)

    def _shortest(self, column: str, region: Region) -> Region:
        """A value set or, if that is shorter, its opposite among the training values."""
        seen = self._features.column(column)[0]
        if not isinstance(region, ValueSet) or seen.values is None:
            return region
        if region.negated and len(seen.values) == 2 and {value.casefold() for value in seen.values} in _OPPOSITES:
            others = frozenset(
                value for code, value in enumerate(seen.values) if code not in map(seen.code, region.values)
            )
            return ValueSet(others, False, region.missing) if len(others) == 1 else region
        if seen.boolean:
            return region
        if 2 * len(region.values) <= len(seen.values):
            return region
        rest = frozenset(seen.values) - region.values
        if len(rest) >= len(region.values) or (region.negated and not rest):
            return region
        return intersection(EVERYTHING, ValueSet(rest, not region.negated, region.missing))

    def _rule(self, leaf: _Leaf) -> Rule:
        gaps = self._features.with_gaps
        box = {column: region for column, region in leaf.box.items() if column in gaps or not region.all_values}
        return Rule(tuple(without_needless_gaps(condition, gaps) for condition in conditions_of(box)), leaf.label)


def _join_siblings(branches: list[list[_Leaf]], column: str) -> list[list[_Leaf]]:
    joined: list[list[_Leaf]] = []
    # A range can join only one that it touches, or a branch without ends. 1R may have thousands.
    by_end: dict[float | None, list[int]] = defaultdict(list)
    for branch in branches:
        region = branch[0].box[column]
        ends = [region.low, region.high] if isinstance(region, Interval) and not region.no_values else []
        near = sorted(index for end in (*ends, None) for index in by_end[end]) if ends else range(len(joined))
        partner = next((index for index in near if _joinable(joined[index], branch, column)), len(joined))
        for end in ends or (None,):
            by_end[end].append(partner)
        if partner == len(joined):
            joined.append(branch)
        else:
            first = joined[partner][0]
            joined[partner] = [_Leaf(first.box | {column: hull(first.box[column], region)}, first.label)]
    return joined if len(joined) == len(branches) else _join_siblings(joined, column)


def _joinable(first: list[_Leaf], second: list[_Leaf], column: str) -> bool:
    if len(first) > 1 or len(second) > 1 or first[0].label != second[0].label:
        return False
    a, b = first[0].box, second[0].box
    return _apart_from(a, column) == _apart_from(b, column) and adjoin(a[column], b[column])


def _apart_from(box: RuleBox, column: str) -> RuleBox:
    return {name: region for name, region in box.items() if name != column and region != EVERYTHING}
