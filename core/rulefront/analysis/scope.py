"""What does not apply to a target of amounts, each with the sentence that says why. Front ends ask here."""

from typing import Literal, TypeAlias

from rulefront.data.task import REGRESSION, Task
from rulefront.errors import InputError
from rulefront.rules.constraints.first_rules import NO_FIRST_FOR_AMOUNTS

Topic: TypeAlias = Literal[
    "abstention",
    "benchmark",
    "calibration",
    "characteristic",
    "class of interest",
    "class weights",
    "coverage",
    "cutoff",
    "first rules",
    "goal",
    "paper preset",
]

_NOT_FOR_AMOUNTS: dict[Topic, str] = {
    "abstention": "Only characteristic rules for classes can decline to answer; these rules give every row an amount.",
    "benchmark": "The benchmark repeats the study's protocol, which is for classes, and this target holds amounts.",
    "calibration": "Calibration checks probabilities, and these rules give amounts: see predicted against actual.",
    "characteristic": "Characteristic rules describe a class, and these rules give amounts.",
    "class of interest": "Recall, precision and their kin concern one class, and these rules give amounts.",
    "class weights": "Class weights make rare classes count, and this target holds amounts.",
    "coverage": "Coverage space sets one class against the others, and these rules give amounts.",
    "cutoff": "A cut-off decides which rows are flagged as a class, and these rules give amounts.",
    "first rules": NO_FIRST_FOR_AMOUNTS,
    "goal": "Budgets, floors and costs concern a class of interest. For amounts, the rules aim at the least error.",
    "paper preset": "The study's preset is for a target of classes, and this target holds amounts.",
}


def why_not(topic: Topic, task: Task) -> str | None:
    """None if it applies."""
    return _NOT_FOR_AMOUNTS[topic] if task == REGRESSION else None


def require(topic: Topic, task: Task) -> None:
    if reason := why_not(topic, task):
        raise InputError(reason)
