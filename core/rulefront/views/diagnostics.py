"""The figures that a paper or a committee expects for a class of interest."""

from collections.abc import Sequence

from rulefront.data.labels import Label
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.rates import Figure, Rates
from rulefront.views.markup import render

_FIGURES = {
    "recall": ("Sensitivity", "The share of the class that is flagged: recall."),
    "specificity": ("Specificity", "The share of the other rows that is not flagged."),
    "precision": (
        "Positive predictive value",
        "The share of flagged rows that is of the class: precision.",
    ),
    "negative_predictive_value": ("Negative predictive value", "The share of unflagged rows that is of another class."),
    "lift": ("Lift", "How many times commoner the class is among flagged rows than among all."),
    "flagged": ("Flagged", "The share of all rows that is flagged."),
    "prevalence": ("Prevalence", "The share of all rows that is of the class."),
}
DIAGNOSTICS_NOTE = (
    "Brackets hold 95% Wilson intervals, widened where rows have weights or come in groups. The predictive values "
    "hold only where the class is as common as in these rows."
)


def diagnostics(figures: Confusions, positive: Label) -> dict[str, str]:
    """By title, each with its interval."""
    found = Rates.of(figures, position_of(positive, figures.classes)).figures()
    return {title: _text(found[name], ".2f" if name == "lift" else ".1%") for name, (title, _) in _FIGURES.items()}


def diagnostics_html(names: Sequence[str], figures: Sequence[Confusions], positive: Label) -> str:
    columns = [diagnostics(each, positive) for each in figures]
    body = [[title, *(column[title] for column in columns)] for title in columns[0]]
    return render("tables", "table", [f'For "{positive}"', *names], body, help=dict(_FIGURES.values()))


def diagnostics_line(figures: Confusions, positive: Label) -> str:
    listed = ", ".join(f"{title.lower()} {text}" for title, text in diagnostics(figures, positive).items())
    return f'For "{positive}": {listed}.'


def _text(figure: Figure | None, form: str) -> str:
    return "n/a" if figure is None else f"{figure.value:{form}} ({figure.low:{form}} to {figure.high:{form}})"
