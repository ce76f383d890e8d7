"""Seeded random rule sets over the columns of `mixed_table`."""

from dataclasses import replace

from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Threshold
from rulefront.rules.readings import Linear, Nearest, Sums
from rulefront.rules.ruleset import Rule, RuleSet
from tests.tables import CODES

VALUES = {"colour": ["red", "green", "blue", "dark grey", "<5"], "region": ["north", "south", "east"]}
RANGES = {"age": (15, 85), "noise": (-2, 2)}


def random_condition(random):
    column = str(random.choice([*VALUES, *RANGES]))
    flag, or_missing = bool(random.integers(2)), bool(random.integers(2))
    if random.random() < 0.1:
        return Missing(column, flag)
    if column in VALUES:
        return OneOf(column, frozenset(random.choice(VALUES[column], random.integers(1, 5)).tolist()), flag, or_missing)
    value = round(random.uniform(*RANGES[column]), random.integers(3))
    return Threshold(column, str(random.choice(["<", "<=", ">", ">="])), float(value), or_missing)


def random_premise(random, kinds=(AnyOf, AllOf)):
    if random.random() < 0.8:
        return random_condition(random)
    return kinds[0](tuple(random_premise(random, kinds[::-1]) for _ in range(random.integers(2, 4))))


def random_label(random):
    return str(random.choice(["low", "high"]))


def random_list(random):
    rules = [
        Rule(tuple(random_premise(random) for _ in range(random.integers(1, 4))), random_label(random))
        for _ in range(random.integers(1, 6))
    ]
    return RuleSet(str(random.choice(["list", "unordered"])), (*rules, Rule((), random_label(random))))


def random_tree(random):
    """Binary and multiway splits, which may repeat a column or leave gaps uncovered."""

    def grow(path):
        if path and (len(path) == 4 or random.random() < 0.3):
            return [Rule(path, random_label(random))]
        if random.random() < 0.3:
            column = str(random.choice(list(VALUES)))
            branches = [OneOf(column, frozenset([value])) for value in VALUES[column]]
        else:
            test = random_condition(random)
            branches = [test, ~test]
        return [rule for branch in branches for rule in grow((*path, branch))]

    return RuleSet("tree", tuple(grow(())), random_label(random))


LABELS = ("low", "high", "mid")


def random_additive(random):
    """Round weights, so that totals often tie."""
    scored, card = LABELS[: random.choice([1, 3])], random.random() < 0.4

    def weights(scale):
        return tuple((random.integers(-2, 3, len(scored)) * scale).tolist())

    rules = [
        Rule(tuple(random_premise(random) for _ in range(random.integers(1, 3))), "low", weights=weights(1.0))
        for _ in range(random.integers(1, 12))
    ]
    if not card:
        rules.append(Rule((), "low", weights=weights(0.01), linear=Linear("age", 25, 60, 33)))
    sums = Sums(scored, "high" if len(scored) == 1 else None, (0.5,) * len(scored) if card else None)
    return RuleSet("additive", (*rules, Rule((), "low", weights=weights(0.5))), sums=sums)


def random_graded(random):
    rules = []
    for label in LABELS:
        options = (AnyOf((random_condition(random), random_premise(random, (AllOf, AnyOf)))) for _ in range(2))
        rule = Rule((random_condition(random), *options), label)
        rules.append(replace(rule, grades=tuple(tuple(random.random(2).round(1).tolist()) for _ in rule.conditions)))
    return RuleSet("graded", tuple(rules))


def random_nearest(random):
    by_box = random.random() < 0.5
    rules = [
        Rule(tuple(random_condition(random) for _ in range(random.integers(3, 7))), str(random.choice(LABELS)))
        for _ in range(random.integers(1, 12))
    ]
    if by_box:
        rules = [replace(rule, gaps=((rule.columns[0], 0.3),)) for rule in rules]
    doubts = [float(random.choice([0, share])) for share in (0.75, 0.25)]
    nearest = Nearest("box", *doubts, (("age", 60.0),)) if by_box else Nearest("rule", *doubts)
    return RuleSet("unordered", (*rules, Rule((), "low")), nearest=nearest)


def with_random_codes(rules, random):
    """The set over `with_code_cells`. Some thresholds also admit codes, and some give way to a test of codes alone."""
    changed = {}

    def premise(old):
        if isinstance(old, AllOf | AnyOf):
            return replace(old, parts=tuple(map(premise, old.parts)))
        if isinstance(old, Threshold) and old not in changed:
            named = frozenset(code for code in old.codes if random.random() < 0.4)
            new = replace(old, or_codes=named)
            if named and random.random() < 0.3:
                new = OneOf(old.column, frozenset(f"{c:g}" for c in named), "<" in old.op, old.or_missing, old.codes)
            changed.update({old: new, ~old: ~new})
        return changed.get(old, old)

    rules = rules.with_codes(CODES)
    return replace(rules, rules=tuple(replace(r, premises=tuple(map(premise, r.premises))) for r in rules.rules))


OTHER_KINDS = (random_additive, random_graded, random_nearest)
