"""The help texts and captions beside a run's results, for each task."""

from collections.abc import Mapping
from typing import NamedTuple

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.views.amount_figures import ERROR_HELP
from rulefront.views.groups import FEW_GROUP_ROWS
from rulefront.views.wording import CREP_HELP

_FEW_ROWS_MARK = f"⚠ marks groups of under {FEW_GROUP_ROWS} rows."


class ResultWords(NamedTuple):
    """`creps` has the help for each form of CREP that applies, by its title."""

    creps: Mapping[str, str]
    score_help: str
    alpha_help: str
    comes_back: str
    groups_note: str
    overlap_note: str
    differs: str
    card_marks: str
    contrast_note: str
    leaves_note: str = ""


RESULT_WORDS: dict[Task, ResultWords] = {
    CLASSIFICATION: ResultWords(
        creps=dict(zip(("micro-CREP", "macro-CREP", "Balanced CREP"), CREP_HELP.values(), strict=True)),
        score_help="Balanced accuracy is the share of each class that is got right, averaged over the classes. "
        "Fidelity is the share of rows on which the rules agree with the ensemble.",
        alpha_help="Each method's pick, ringed, has the greatest alpha × score in percent minus log₂(complexity). At "
        "0.25, four points of score are worth a doubling.",
        comes_back="the same class and tests",
        groups_note="Missed: the share of the class of interest that is not flagged. False alarms: the share of the "
        f"other rows that is. Brackets hold 95% intervals; {_FEW_ROWS_MARK}",
        overlap_note="Red cells are rows shared by rules for different classes, and blue ones by rules that agree.",
        differs="Rows decided otherwise",
        card_marks="The bars are on the test rows, which played no part in learning the rules or drawing the fronts. "
        "Brackets hold 95% intervals. The CREPs are on the training rows.",
        contrast_note="The diagrams show which rules pass rows to which; in the red flows the decision changes.",
    ),
    REGRESSION: ResultWords(
        creps={"micro-CREP": CREP_HELP["micro_crep"]},
        score_help=f"**R²**: {ERROR_HELP['r2']} **RMSE**: {ERROR_HELP['rmse']} **MAE**: {ERROR_HELP['mae']} "
        "**Fidelity** is R² against the ensemble's amounts.",
        alpha_help="Each method's pick, ringed, has the greatest alpha × 100 × R² minus log₂(complexity). At 0.25, a "
        "gain of 0.04 is worth a doubling. Under the mean absolute error, the share of it that is avoided takes the "
        "place of R².",
        comes_back="the same tests (and, in a sum, the same sign)",
        groups_note="Given less true: by how much the rules overrate the group on average. The typical miss is the "
        f"mean absolute error; {_FEW_ROWS_MARK}",
        overlap_note="Red cells are rows shared by rules that disagree: one's amount is outside the other's range or, "
        "in a sum, they pull opposite ways. Blue ones are shared by rules that agree.",
        differs="Rows outside its ranges",
        card_marks="The boxes are on the test rows, which played no part in learning the rules or drawing the fronts. "
        "A score has its 95% interval in brackets, and an amount its range. CREP is on the training rows.",
        contrast_note="A circle stands for the rows that get the same two amounts; far from the diagonal, the sets "
        "disagree. The tables have the largest groups of rows that pass from one rule to another, with their means.",
        leaves_note=" Each ends in an amount and its range: blue for the lowest amounts, and orange for the highest.",
    ),
}
