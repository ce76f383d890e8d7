"""A network of one hidden ReLU layer and a softmax, trained by AdamW with early stopping."""

import math
from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.rerx.inputs import Inputs

_MOST_EPOCHS = 200
_PATIENCE = 10
_INITIAL_RANGE = 0.05
_BETA_1, _BETA_2, _ADAM_EPSILON = 0.9, 0.999, 1e-7


class Recipe(NamedTuple):
    hidden_units: int
    learning_rate: float
    weight_decay: float


class EncodedRows(NamedTuple):
    """`y` numbers the network's outputs. `weights` are by row."""

    inputs: Inputs
    y: np.ndarray
    weights: np.ndarray


class Network(NamedTuple):
    """`hidden` is (units, inputs + 1) and `output` is (classes, units + 1); the last column holds the biases."""

    hidden: np.ndarray
    output: np.ndarray

    def probabilities(self, inputs: Inputs) -> np.ndarray:
        return _softmax(self.output, _activations(self.hidden, *inputs, np.arange(len(inputs.hot)), 0.0))

    def totals(self, inputs: Inputs) -> np.ndarray:
        """Shape (rows, units): what reaches each hidden unit."""
        return _activations(self.hidden, *inputs, np.arange(len(inputs.hot)), -np.inf)

    def probabilities_from(self, totals: np.ndarray) -> np.ndarray:
        return _softmax(self.output, np.maximum(totals, 0.0))

    def loss(self, examples: EncodedRows) -> float:
        """The weighted cross-entropy, summed over the rows."""
        own = self.probabilities(examples.inputs)[np.arange(len(examples.y)), examples.y]
        return float(-(np.log(np.maximum(own, 1e-300)) * examples.weights).sum())


def train(
    examples: EncodedRows, judges: EncodedRows, inputs: int, recipe: Recipe, random: np.random.Generator
) -> Network:
    """The network of the epoch with the lowest loss on `judges`."""
    shares = np.bincount(examples.y, examples.weights) / examples.weights.sum()
    shares = shares.clip(1e-12, 1 - 1e-12)
    units, rows = recipe.hidden_units, len(examples.y)
    # Each layer is a stack of its weights, their gradient, and Adam's two moments.
    hidden, output = np.zeros((4, units, inputs + 1)), np.zeros((4, len(shares), units + 1))
    for layer in (hidden, output):
        layer[0, :, :-1] = random.uniform(-_INITIAL_RANGE, _INITIAL_RANGE, layer[0, :, :-1].shape)
    output[0, :, -1] = np.log(shares / (1 - shares))
    network = best = Network(hidden[0], output[0])
    steps, lowest, best_epoch = 0, math.inf, 0
    recipe = Recipe(int(units), float(recipe.learning_rate), float(recipe.weight_decay))
    for epoch in range(_MOST_EPOCHS):
        steps = _epoch(hidden, output, examples, random.permutation(rows), steps, recipe)
        if (loss := network.loss(judges)) < lowest:
            best, lowest, best_epoch = Network(hidden[0].copy(), output[0].copy()), loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best


@kernel
def _activations(
    hidden: np.ndarray, numbers: np.ndarray, hot: np.ndarray, rows: np.ndarray, least: float
) -> np.ndarray:
    """Shape (rows, units), from a `Network`'s layer and the arrays of `Inputs`. None is under `least`.

    Four rows go abreast, since each addition to one row's total must wait for the last.
    """
    activations, last = np.empty((len(rows), len(hidden))), len(rows) - 1
    for start in range(0, len(rows), 4):
        a, b, c, d = rows[start], rows[min(start + 1, last)], rows[min(start + 2, last)], rows[min(start + 3, last)]
        for unit in range(len(hidden)):
            first = second = third = fourth = hidden[unit, -1]
            for place in range(numbers.shape[1]):
                weight = hidden[unit, place]
                first += weight * numbers[a, place]
                second += weight * numbers[b, place]
                third += weight * numbers[c, place]
                fourth += weight * numbers[d, place]
            for index in range(start, min(start + 4, len(rows))):
                row, total = rows[index], first
                first, second, third = second, third, fourth
                for place in range(hot.shape[1]):
                    if hot[row, place] >= 0:
                        total += hidden[unit, hot[row, place]]
                activations[index, unit] = max(total, least)
    return activations


@kernel
def _softmax(output: np.ndarray, activations: np.ndarray) -> np.ndarray:
    """Shape (rows, classes), from `output` (classes, units + 1) and `activations` (rows, units)."""
    shares = np.empty((len(activations), len(output)))
    for index in range(len(activations)):
        highest, total = -np.inf, 0.0
        for label in range(len(output)):
            score = output[label, -1]
            for unit in range(activations.shape[1]):
                score += output[label, unit] * activations[index, unit]
            shares[index, label], highest = score, max(highest, score)
        for label in range(len(output)):
            shares[index, label] = math.exp(shares[index, label] - highest)
            total += shares[index, label]
        for label in range(len(output)):
            shares[index, label] /= total
    return shares


@kernel
def _add_gradient(hidden: np.ndarray, output: np.ndarray, examples: EncodedRows, rows: np.ndarray) -> None:
    """Back-propagate the mean weighted cross-entropy of these rows into the stacks of `Network`'s layers."""
    (numbers, hot), y, weights = examples
    activations = _activations(hidden[0], numbers, hot, rows, 0.0)
    errors = _softmax(output[0], activations)
    for index, row in enumerate(rows):
        errors[index, y[row]] -= 1
        for label in range(errors.shape[1]):
            errors[index, label] *= weights[row] / len(rows)
            output[1, label, -1] += errors[index, label]
        for unit in range(activations.shape[1]):
            if activations[index, unit] == 0:
                continue
            error = 0.0
            for label in range(errors.shape[1]):
                output[1, label, unit] += errors[index, label] * activations[index, unit]
                error += errors[index, label] * output[0, label, unit]
            hidden[1, unit, -1] += error
            for place in range(numbers.shape[1]):
                hidden[1, unit, place] += error * numbers[row, place]
            for place in range(hot.shape[1]):
                if hot[row, place] >= 0:
                    hidden[1, unit, hot[row, place]] += error


@kernel
def _adamw_step(layer: np.ndarray, step: int, rate: float, decay: float) -> None:
    """Use up the gradient in a layer's stack (4, units, inputs + 1)."""
    stride = rate * math.sqrt(1 - _BETA_2**step) / (1 - _BETA_1**step)
    weights, gradient, mean, square = layer[0], layer[1], layer[2], layer[3]
    for unit in range(weights.shape[0]):
        for place in range(weights.shape[1]):
            slope, gradient[unit, place] = gradient[unit, place], 0.0
            mean[unit, place] += (1 - _BETA_1) * (slope - mean[unit, place])
            square[unit, place] += (1 - _BETA_2) * (slope * slope - square[unit, place])
            weights[unit, place] *= 1 - rate * decay
            weights[unit, place] -= stride * mean[unit, place] / (math.sqrt(square[unit, place]) + _ADAM_EPSILON)


@kernel
def _epoch(
    hidden: np.ndarray, output: np.ndarray, examples: EncodedRows, order: np.ndarray, steps: int, recipe: Recipe
) -> int:
    """Train the layers' stacks on the rows of `order` (rows,). Returns the count of steps so far."""
    batch = 1 << int(math.log(len(order)))
    for start in range(0, len(order), batch):
        steps += 1
        _add_gradient(hidden, output, examples, order[start : start + batch])
        _adamw_step(hidden, steps, recipe.learning_rate, recipe.weight_decay)
        _adamw_step(output, steps, recipe.learning_rate, recipe.weight_decay)
    return steps
