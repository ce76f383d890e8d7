"""Small forests written out by hand, and training rows to go with them."""

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.models import train_forest
from rulefront.learners.training import Training


def forest_of(*trees, gains=None):
    """A tree is None for a leaf, or (test, left, right). Leaves predict nothing. `gains` are by test."""
    tests, nodes = {}, []

    def add(tree):
        node = len(nodes)
        nodes.append((-1, -1, -1, 0))
        if tree is not None:
            test, left, right = tree
            nodes[node] = (tests.setdefault(test, len(tests)), add(left), add(right), (gains or {}).get(test, 1))
        return node

    roots = np.array([add(tree) for tree in trees])
    test, left, right, gain = np.array(nodes).T
    value, rounds = np.full((len(nodes), 2), 0.5), np.arange(len(trees))
    tree_class = np.full(len(trees), -1)
    return Forest("bagging", tuple(tests), test, left, right, value, gain * 1.0, roots, tree_class, rounds, np.zeros(2))


def training_with(ensemble, X, labels, class_weight=None):
    """`ensemble` is a forest, or a model to train."""
    classes, y = encode_labels(labels)
    training = Training(Features.of(X), y, classes, class_weight=class_weight)
    if not isinstance(ensemble, Forest):
        ensemble = train_forest(ensemble, training.features, y, training.weights, "whole", 0)
    training.attach(ensemble)
    return training
