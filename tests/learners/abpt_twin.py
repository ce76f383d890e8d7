"""The pattern-tree search, said plainly: try every leaf at every site, and evaluate each tree anew.

A tree is a feature's rank, or (is_or, children). Weights are whole numbers, so all comparisons are exact.
"""

import numpy as np


def value(tree, met):
    if isinstance(tree, int):
        return met[tree]
    return (np.any if tree[0] else np.all)([value(child, met) for child in tree[1]], axis=0)


def leaves(tree):
    return [tree] if isinstance(tree, int) else [leaf for child in tree[1] for leaf in leaves(child)]


def inside(tree, new, path, is_or):
    """Each insertion at or below a node, as (is OR, path, new tree)."""
    children = (tree,) if isinstance(tree, int) else tree[1]
    if new not in children:
        yield is_or, path, (is_or, (*children, new))
    for place, child in enumerate(() if isinstance(tree, int) else children):
        for op, site, grown in inside(child, new, (*path, place), not is_or):
            yield op, site, (is_or, (*children[:place], grown, *children[place + 1 :]))


def insertions(tree, new):
    if isinstance(tree, int):
        return [*inside(tree, new, (), True), *inside(tree, new, (), False)]
    return [*inside(tree, new, (), tree[0]), (not tree[0], (), (not tree[0], (tree, new)))]


def search(met, own, weights, max_leaves):
    """The discriminative and the characteristic tree. `met` has a line for each ranked feature."""

    def h(tree, c):
        rows = value(tree, met)
        return c * weights[rows & own].sum() - (8 - c) * weights[rows & ~own].sum()

    found = []
    for preference, c in enumerate((4, 1, 2, 3, 5, 6, 7)):
        tree = max(range(len(met)), key=lambda leaf: h(leaf, c))
        for size in range(max_leaves):
            found.append((h(tree, 4), size, preference, tree))
            tree = min(
                (-h(grown, c), new in leaves(tree), new, not is_or, len(site), site, grown)
                for new in range(len(met))
                for is_or, site, grown in insertions(tree, new)
            )[-1]
    return [min(found, key=lambda f: (-f[0], sign * f[1], f[2]))[-1] for sign in (1, -1)]
