"""What every regressor takes from the training rows."""

from typing import Any

import numpy as np

from rulefront.data.extremes import capped
from rulefront.ensembles.for_amounts import amount_inputs, train_amount_forest
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input
from rulefront.learners.training import Training

_LEAST_ROWS, _LEAST_SHARE_IF_FEW = 10, 0.1
# A rule for each row would have no error to draw a range from.
_LEAST_ROWS_EVER = 3


def taught_amounts(training: Training) -> np.ndarray:
    """An extreme amount counts as the furthest of the others, so that it neither gets a rule nor moves one."""
    return training.shared("taught amounts", lambda: capped(training.true_amounts))


def standardiser(training: Training) -> tuple[float, float]:
    """The centre and the scale on which the taught amounts have mean 0 and variance 1."""
    amounts = taught_amounts(training)
    centre = float(training.shares @ amounts)
    return centre, float(np.sqrt(training.shares @ (amounts - centre) ** 2)) or 1.0


def standard_amounts(training: Training) -> np.ndarray:
    centre, scale = standardiser(training)
    return (taught_amounts(training) - centre) / scale


def inputs_of(training: Training) -> list[Input]:
    return training.shared(
        "amount inputs", lambda: amount_inputs(training.features, taught_amounts(training), training.cases)
    )


def forest_on(training: Training, model: Any) -> Forest:
    """From an unfitted regressor."""
    amounts = taught_amounts(training)
    return train_amount_forest(model, inputs_of(training), training.features, amounts, training.cases, training.seed)


def rows_for_a_range(rows: int) -> int:
    """The training rows on which each rule should rest. Fewer than ten cannot tell where four in five will lie."""
    return max(min(_LEAST_ROWS, int(_LEAST_SHARE_IF_FEW * rows)), _LEAST_ROWS_EVER)
