"""What an adapter tells about a fitted model, before the model has met a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import Label
from rulefront.data.task import CLASSIFICATION, Task
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input
from rulefront.ensembles.objectives import Link

CodedValues: TypeAlias = Mapping[int, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class ModelSource:
    """A model with `width` inputs. `names` and `labels` are empty where it does not record them.

    `categories(columns, features)` gives, by position, the values in code order of each input that the library
    coded itself; `columns` has the table's column for each input, or None for a one-hot input. `nodes` and
    `category_codes` bound the forest's size, for a model that can come from a file. `spelling` is how the library
    stores a column's name.

    `gaps_as(position)` is what the model shows an input's gaps to have been in training: infinities, NaN or both.
    It is None for a library that refuses infinities. `missing_number(inputs, features)` is the number that the model
    took for a missing value, if any. `for_library(inputs, cells)` turns the inputs' numbers into what the library's
    `predict` takes. Without `same_probabilities`, only the forest's classes are the library's.

    A regressor has one of `classes`, its amount. If it has a `link`, its forest gives amounts only through that.
    """

    width: int
    names: Sequence[str]
    classes: int
    build: Callable[[Sequence[Input]], Forest]
    labels: Sequence[Label] = ()
    categories: Callable[[Sequence[Column | None], Features], CodedValues] = lambda _columns, _features: {}
    nodes: int = 0
    category_codes: int = 0
    spelling: Callable[[str], str] = str
    gaps_as: Callable[[int], tuple[float, ...]] | None = None
    missing_number: Callable[[Sequence[Input], Features], float | None] = lambda _inputs, _features: None
    for_library: Callable[[Sequence[Input], np.ndarray], np.ndarray] = lambda _inputs, cells: cells
    same_probabilities: bool = True
    task: Task = CLASSIFICATION
    link: Link | None = None
