"""What a boosted model's objective says of it: whether it gives classes or amounts, and through which link."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError

# For a model of the other task than the one that is the key.
OTHER_TASK: dict[Task, str] = {
    CLASSIFICATION: "The target is taken to hold classes: to explain a regressor, set the task to regression.",
    REGRESSION: "The target is taken to hold amounts: to explain a classifier, set the task to classification.",
}


class Link(NamedTuple):
    """The trees add up to the `scale` of an amount, and `to_amounts` undoes that."""

    scale: str
    to_amounts: Callable[[np.ndarray], np.ndarray]

    @property
    def cause(self) -> str:
        return f"Its trees add up to the {self.scale} of an amount, and not to the amount."


LOG = Link("logarithm", np.exp)
LOGIT = Link("log odds", expit)
ROOT = Link("square root", lambda totals: totals * np.abs(totals))


class ObjectiveError(InputError):
    """The model's objective is not one of the task's."""


@dataclass(frozen=True)
class Objectives:
    """A library's objectives, which it calls `word`. `usual` names some for each task."""

    library: str
    word: str
    of_classes: Collection[str]
    of_amounts: Mapping[str, Link | None]
    usual: Mapping[Task, str]
    qualifier: str = ""

    def link_for(self, objective: str, task: Task) -> Link | None:
        """Refuses an objective that is not the task's."""
        if objective in (self.of_amounts if task == REGRESSION else self.of_classes):
            return self.of_amounts[objective] if task == REGRESSION else None
        kind = "regressor" if task == REGRESSION else "classifier"
        hint = f" {OTHER_TASK[task]}" * (objective in {*self.of_classes, *self.of_amounts} - {"custom"})
        raise ObjectiveError(
            f"This {self.library} model is not a {kind}{self.qualifier}: its {self.word} is {objective}. "
            f"Train one with {self.usual[task]}.{hint}"
        )
