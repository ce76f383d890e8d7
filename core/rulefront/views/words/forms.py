"""What the dashboard's forms call things, for each task."""

from typing import NamedTuple

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task


class FormWords(NamedTuple):
    """`prefix` starts the names of the answers that mean something else for the other task, and so keeps them apart."""

    holds: str
    prefix: str
    up: str
    down: str
    monotone_help: str
    banned_help: str
    simplify_help: str


FORM_WORDS: dict[Task, FormWords] = {
    CLASSIFICATION: FormWords(
        holds="Classes",
        prefix="",
        up="Higher values only count towards the class of interest",
        down="Higher values only count against it",
        monotone_help="For any two rows that differ only there. It needs a class of interest.",
        banned_help="The first rules may still use them.",
        simplify_help="Merges and shortens rules without changing any training row's class.",
    ),
    REGRESSION: FormWords(
        holds="Amounts",
        prefix="amount_",
        up="Higher values may only raise the amount",
        down="Higher values may only lower it",
        monotone_help="For any two rows that differ only there. The amount may also stay the same.",
        banned_help="No learned rule tests them.",
        simplify_help="Merges and shortens rules without changing any training row's amount.",
    ),
}
