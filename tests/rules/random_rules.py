"""Seeded random rule sets over the columns of `mixed_table`."""

from rulefront.rules.conditions import AllOf, AnyOf, Missing, OneOf, Threshold
from rulefront.rules.ruleset import Rule, RuleSet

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
