"""What the command line prints about a target and a set's figures, for each task."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from rulefront.data.extremes import named_amounts, overwhelming
from rulefront.data.labels import Label
from rulefront.data.strays import small_class_warnings
from rulefront.data.summary import TableSummary
from rulefront.data.table import Table
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.data.wording import counted
from rulefront.metrics.axes import AmountAxes, Axes
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.amount_text import rough_text
from rulefront.views.amount_figures import errors_line, level_text
from rulefront.views.wording import column_contents, percent


class ConsoleWords(NamedTuple):
    """`target` ends a sentence that names it. `by_rule` has a column of figures under each heading."""

    axes: Axes
    target: Callable[[Table, TableSummary], str]
    cautions: Callable[[pd.Series], Sequence[str]]
    on_differences: Callable[[pd.Series], Sequence[str]]
    fitted: Callable[[Metrics], str]
    scores: Callable[[Metrics], str]
    by_rule: Callable[[Metrics], dict[str, list[str]]]
    by_group: Callable[[pd.DataFrame, Metrics, Label | None], str]
    truth: str
    # The headings of a table of suggestions that has none.
    suggested: tuple[str, ...]


def _classes(_table: Table, summary: TableSummary) -> str:
    return "has the classes " + ", ".join(f"{label} ({count:,})" for label, count in summary.classes.items())


def _amounts(table: Table, summary: TableSummary) -> str:
    return "holds amounts: " + next(column_contents(each) for each in summary.columns if each.name == table.target)


def _far_amounts(y: pd.Series) -> list[str]:
    amounts = y.to_numpy(dtype=float)
    far = amounts[overwhelming(amounts)]
    warning = "which is so far from all its other values that the scores are about that alone. Correct any slips."
    return [f'"{y.name}" holds {named_amounts(far)}, {warning}'] if len(far) else []


def _scores_of_classes(metrics: Metrics) -> str:
    scores = f"accuracy {metrics.accuracy:.1%}, ROC AUC {percent(metrics.roc_auc)}, F1 {metrics.f1:.1%}"
    return f"Balanced accuracy {metrics.balanced_accuracy:.1%}, {scores}, on {metrics.rows:,} rows."


def _errors_by_rule(metrics: Metrics) -> dict[str, list[str]]:
    return {
        "true mean": [
            "n/a" if mean is None else level_text(mean, metrics.deviation) for mean in metrics.rule_means or ()
        ],
        "mean error": ["n/a" if error is None else rough_text(error) for error in metrics.rule_errors or ()],
        "in range": list(map(percent, metrics.rule_within or ())),
    }


def _errors_by_group(groups: pd.DataFrame, metrics: Metrics, _positive: Label | None) -> str:
    def level(amount: float) -> str:
        return level_text(amount, metrics.deviation)

    formats = {"mean_given": level, "mean_true": level, "mae": rough_text, "within_range": percent}
    return f"By group:\n{groups.to_string(formatters=formats, na_rep='n/a')}"


CONSOLE_WORDS: dict[Task, ConsoleWords] = {
    CLASSIFICATION: ConsoleWords(
        axes=Axes(),
        target=_classes,
        cautions=small_class_warnings,
        on_differences=lambda _: (),
        fitted=lambda metrics: f"Balanced accuracy on the rows it learned from: {metrics.balanced_accuracy:.1%}.",
        scores=_scores_of_classes,
        by_rule=lambda metrics: {"right": list(map(percent, metrics.precisions))},
        by_group=lambda groups, _, positive: f'By group, for the class "{positive}":\n{groups.round(3).to_string()}',
        truth="true class",
        suggested=("entropy", "rows kept", "right"),
    ),
    REGRESSION: ConsoleWords(
        axes=AmountAxes(),
        target=_amounts,
        cautions=_far_amounts,
        on_differences=_far_amounts,
        fitted=lambda metrics: f"On the rows it learned from: {errors_line(metrics)}.",
        scores=lambda metrics: f"On {counted(metrics.rows, 'row')}: {errors_line(metrics)}.",
        by_rule=_errors_by_rule,
        by_group=_errors_by_group,
        truth="true mean",
        suggested=("RMSE", "rows kept", "amount", "the rest"),
    ),
}
