"""RuleCOSI+ in plain Python, over sets of conditions and Boolean masks: the twin of all its kernels."""

import math
from collections import namedtuple
from functools import cache
from itertools import product
from statistics import NormalDist

import numpy as np
from scipy.special import expit
from sklearn.metrics import f1_score

Rule = namedtuple("Rule", "conditions vector label")


def rule_of(conditions, vector):
    return Rule(frozenset(conditions), vector, int(np.argmax(vector)))


def leaves_by_round(forest, numbers):
    rounds = {}
    for tree, tree_round in enumerate(forest.tree_round):
        for leaf, path in forest.paths(tree):
            vector = forest.value[leaf]
            if forest.kind == "boosting":
                label = forest.tree_class[tree]
                chance = expit(vector[label] + forest.base[label] * (tree_round == 0))
                vector = np.array([1 - chance, chance]) if len(vector) == 2 else chance * np.eye(len(vector))[label]
            if path:
                rounds.setdefault(tree_round, []).append(rule_of(map(numbers.get, path), vector))
    return list(rounds.values())


def plain_rulecosi(training, conditions, min_confidence, min_coverage, significance):
    """`conditions` gives their order. Returns each rule's conditions and class, the default rule last."""
    y, weights = training.y, training.weights
    masks = [condition.holds(training.features) for condition in conditions]
    everyone = np.ones(len(y), dtype=bool)
    z = NormalDist().inv_cdf(1 - significance / 2)

    @cache
    def meeting(numbers):
        return np.all([everyone, *(masks[number] for number in numbers)], axis=0)

    def tally(rule, among):
        met = meeting(rule.conditions) & among
        return met.sum(), weights[met].sum(), weights[met & (y == rule.label)].sum()

    def acceptable(rule, among):
        covered, weight, correct = tally(rule, among)
        return covered / len(y) > min_coverage and correct / weight > min_confidence

    def precedence(rule, among):
        covered, _, correct = tally(rule, among)
        return -correct, -covered, -len(rule.conditions), sorted(rule.conditions)

    def error(rule):
        _, n, correct = tally(rule, everyone)
        if not correct:
            return 1
        e = 1 - correct / n
        return (e + z * z / (2 * n) + z * math.sqrt(e * (1 - e) / n + z * z / (4 * n * n))) / (1 + z * z / n)

    def combine_and_cover(rules, leaves):
        pairs = sorted(product(rules, leaves), key=lambda pair: (pair[0].label, pair[1].label))
        candidates = [rule_of(a.conditions | b.conditions, (a.vector + b.vector) / 2) for a, b in pairs]
        candidates, left = [rule for rule in candidates if acceptable(rule, everyone)], everyone.copy()
        while fit := [rule for rule in candidates if acceptable(rule, left)]:
            yield (best := min(fit, key=lambda rule: precedence(rule, left)))
            left &= ~meeting(best.conditions)

    def generalise(rule):
        shorter = [rule._replace(conditions=rule.conditions - {number}) for number in sorted(rule.conditions)]
        return generalise(best) if shorter and error(best := min(shorter, key=error)) <= error(rule) else rule

    def thin(rules):
        kept, left = [], everyone.copy()
        for rule in rules:
            if rule.conditions and acceptable(rule, everyone) and acceptable(rule, left):
                kept.append((precedence(rule, left), rule))
                left &= ~meeting(rule.conditions)
        return [rule for _, rule in sorted(kept, key=lambda entry: entry[0])]

    def judge(rules):
        predicted = np.full(len(y), -1)
        for rule in reversed(rules):
            predicted[meeting(rule.conditions)] = rule.label
        left = predicted < 0 if (predicted < 0).any() else everyone
        default = np.bincount(y[left], weights[left]).argmax()
        return f1_score(y, np.where(predicted < 0, default, predicted), average="macro", sample_weight=weights), default

    current, best_score = [], -1
    for leaves in leaves_by_round(training.forest, {condition: n for n, condition in enumerate(conditions)}):
        proposed = thin(map(generalise, combine_and_cover(current, leaves) if current else leaves))
        if proposed and (score := judge(proposed)[0]) > best_score:
            current, best_score = proposed, score
    rules = [([conditions[number] for number in sorted(rule.conditions)], rule.label) for rule in current]
    return [*rules, ([], judge(current)[1])]
