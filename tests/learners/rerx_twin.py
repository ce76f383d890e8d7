"""The network of Re-RX in plain matrix algebra: the twin of its kernels."""

import numpy as np
from scipy.special import softmax


def with_ones(matrix):
    return np.column_stack([matrix, np.ones(len(matrix))])


def dense(inputs, width):
    matrix = np.zeros((len(inputs.hot), width + 1))
    matrix[:, : inputs.numbers.shape[1]] = inputs.numbers
    np.put_along_axis(matrix, inputs.hot, 1, axis=1)
    return matrix[:, :width]


def forward(hidden, output, X):
    activations = np.maximum(with_ones(X) @ hidden.T, 0)
    return activations, softmax(with_ones(activations) @ output.T, axis=1)


def train(X, y, weights, judge, recipe, random):
    """`judge` gives the loss of the layers."""
    units, rate, decay = recipe
    shares = np.bincount(y, weights) / weights.sum()
    layers = [
        np.column_stack([random.uniform(-0.05, 0.05, (units, X.shape[1])), np.zeros(units)]),
        np.column_stack([random.uniform(-0.05, 0.05, (len(shares), units)), np.log(shares / (1 - shares))]),
    ]
    means, squares, step, batch, history = [0, 0], [0, 0], 0, 2 ** int(np.log(len(y))), []
    while len(history) < 200 and (not history or len(history) - np.argmin([loss for loss, _ in history]) <= 10):
        for rows in np.split(random.permutation(len(y)), range(batch, len(y), batch)):
            activations, probabilities = forward(*layers, X[rows])
            errors = (probabilities - np.eye(len(shares))[y[rows]]) * weights[rows, None] / len(rows)
            behind = errors @ layers[1][:, :-1] * (activations > 0)
            step += 1
            stride = rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
            for i, gradient in enumerate([behind.T @ with_ones(X[rows]), errors.T @ with_ones(activations)]):
                means[i], squares[i] = 0.9 * means[i] + 0.1 * gradient, 0.999 * squares[i] + 0.001 * gradient**2
                layers[i] = layers[i] * (1 - rate * decay) - stride * means[i] / (np.sqrt(squares[i]) + 1e-7)
        history.append((judge(*layers), list(layers)))
    return min(history, key=lambda entry: entry[0])[1]
