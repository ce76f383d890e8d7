"""The help texts and captions that differ between classes and amounts."""

from collections.abc import Mapping
from typing import NamedTuple

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.views.amount_words import ERROR_HELP
from rulefront.views.wording import CREP_HELP


class TaskWords(NamedTuple):
    """`outcome` is what a rule gives. `creps` has the help for each form of CREP that applies, by its title."""

    outcome: str
    creps: Mapping[str, str]
    score_help: str
    alpha_help: str
    comes_back: str


WORDS_FOR: dict[Task, TaskWords] = {
    CLASSIFICATION: TaskWords(
        outcome="class",
        creps=dict(zip(("micro-CREP", "macro-CREP", "Balanced CREP"), CREP_HELP.values(), strict=True)),
        score_help="Balanced accuracy is the share of each class that is got right, averaged over the classes. "
        "Fidelity is the share of rows on which the rules agree with the ensemble.",
        alpha_help="Each method's pick, ringed, has the greatest alpha × score in percent minus log₂(complexity). At "
        "0.25, four points of score are worth a doubling.",
        comes_back="the same class and tests",
    ),
    REGRESSION: TaskWords(
        outcome="amount",
        creps={"micro-CREP": CREP_HELP["micro_crep"]},
        score_help=f"**R²**: {ERROR_HELP['r2']} **RMSE**: {ERROR_HELP['rmse']} **MAE**: {ERROR_HELP['mae']} "
        "**Fidelity** is R² against the ensemble's amounts.",
        alpha_help="Each method's pick, ringed, has the greatest alpha × 100 × R² minus log₂(complexity). At 0.25, a "
        "gain of 0.04 is worth a doubling. Under the mean absolute error, the share of it that is avoided takes the "
        "place of R².",
        comes_back="the same tests",
    ),
}
