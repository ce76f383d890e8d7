"""Gives LightGBM's lists of pandas categories to their columns.

The lists are in column order, but name no column. Being declared categorical does not tell: an ordered category
column has a list and is not declared, and a declared column of integers has no list.
"""

import math
from collections.abc import Sequence

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.matching import as_number, holds_text, respelled, values_in
from rulefront.ensembles.source import CodedValues
from rulefront.errors import InputError

# Where the values fit either way, a list goes to the column that the table holds as categories.
_OTHER_KIND = 1e-6
# Costs more than any share of strange values, yet lets the matching name the column at fault.
_ALL_STRANGE = 1e3


def place_category_lists(
    orders: Sequence[Sequence[str]], ranges: Sequence[str], columns: Sequence[Column | None], features: Features
) -> CodedValues:
    """The placing under which fewest of the table's values are new to the model. `ranges` are its `feature_infos`."""
    own = {position: column for position, column in enumerate(columns) if column is not None}
    found = []
    if len(orders) <= len(own):
        without = np.array([_cost_as_numbers(column, ranges[at], features) for at, column in own.items()])
        given = np.array([_costs_of_lists(column, ranges[at], orders, features) for at, column in own.items()])
        earliest, latest = _cheapest(without, given), _cheapest(without[::-1], given[::-1, ::-1])
        if earliest is not None and latest is not None:
            positions = np.array(list(own))
            found = [positions[earliest].tolist(), positions[::-1][latest][::-1].tolist()]
    placings = [dict(zip(places, orders, strict=True)) for places in found]
    if not placings or _telling(placings[0], ranges) != _telling(placings[1], ranges):
        raise InputError(
            f"The LightGBM model lists the categories of {len(orders)} columns, and the table does not show which. "
            "Mark just those columns as categorical, or train it on one-hot columns."
        )
    return placings[0]


def _telling(placing: CodedValues, ranges: Sequence[str]) -> CodedValues:
    """Without the lists that change nothing: those of unused inputs, and those whose values are their own codes."""
    return {
        position: order
        for position, order in placing.items()
        if ranges[position] != "none" and list(order) != [str(code) for code in range(len(order))]
    }


def _seen(described: str) -> np.ndarray:
    """The ends of a range, "[0:2]", or the codes of a declared category, "-1:2:1", among which -1 is the gaps."""
    numbers = np.array([] if described == "none" else described.strip("[]").split(":"), dtype=float)
    return numbers if described.startswith("[") else numbers[numbers >= 0]


def _cost_as_numbers(column: Column, described: str, features: Features) -> float:
    if holds_text(column):
        return 2 * _ALL_STRANGE
    cost = _OTHER_KIND if column.categorical and not column.boolean else 0.0
    seen = _seen(described)
    cells = features.column(column.name)[1]
    values = np.unique(cells if column.values is None else [as_number(value) for value in column.values])
    values = values[~np.isnan(values)]
    if not len(seen) or not len(values):
        return cost
    known = (values >= seen[0]) & (values <= seen[1]) if described.startswith("[") else np.isin(values, seen)
    return cost + 1 - known.mean()


def _costs_of_lists(column: Column, described: str, orders: Sequence[Sequence[str]], features: Features) -> list[float]:
    seen = _seen(described)
    if (seen < 0).any() or (seen != np.floor(seen)).any():
        return [math.inf] * len(orders)
    values = values_in(features, column.name)
    longest = max(map(len, orders))
    # A measurement's many values need no comparing.
    if len(values) > 100 * longest and not math.isnan(as_number(values[0])):
        return [_ALL_STRANGE] * len(orders)
    costs = []
    for order in orders:
        strange = len(set(values) - set(respelled(order, values))) / max(len(values), 1)
        cost = (_ALL_STRANGE if strange == 1 else strange) + (0.0 if column.categorical else _OTHER_KIND)
        costs.append(cost if seen.max(initial=-1) < len(order) else math.inf)
    return costs


def _cheapest(without: np.ndarray, given: np.ndarray) -> list[int] | None:
    """The column of each list, given the costs (columns,) of having none and (columns, lists) of having each."""
    columns, lists = given.shape
    rest = np.full((columns + 1, lists + 1), math.inf)
    rest[columns, lists] = 0
    for column in reversed(range(columns)):
        rest[column] = without[column] + rest[column + 1]
        rest[column, :lists] = np.minimum(rest[column, :lists], given[column] + rest[column + 1, 1:])
    if math.isinf(rest[0, 0]):
        return None
    places: list[int] = []
    for column in range(columns):
        done = len(places)
        if done < lists and given[column, done] + rest[column + 1, done + 1] <= rest[column, done] + _OTHER_KIND / 10:
            places.append(column)
    return places
