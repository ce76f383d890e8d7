"""Phrases that the dashboard and the command line share."""

from rulefront.data.summary import ColumnSummary
from rulefront.data.table import Table
from rulefront.learners.registry import learner_class
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.fronts import Axes
from rulefront.runs.store import ENSEMBLE_STEP, Run
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.search.settings import Settings

_FEW_VALIDATION_ROWS = 100
_FEW_VALIDATION_ROWS_OF_A_CLASS = 20

CREP_HELP = {
    "micro_crep": "The conditions that a reader checks to reach a decision, on average over the training rows.",
    "macro_crep": "The published per-class form. It always equals micro-CREP divided by the number of classes, "
    "so it cannot expose a class that is hard to explain; balanced CREP does.",
    "balanced_crep": "The conditions read per decision for each class, averaged so that a rare class counts fully.",
}


def method_title(method: str) -> str:
    return "Your rules" if method == OWN_RULES else learner_class(method).method.title


def step_title(name: str) -> str:
    return "Ensemble" if name == ENSEMBLE_STEP else method_title(name)


def percent(share: float | None, digits: int = 1) -> str:
    return "n/a" if share is None else f"{share:.{digits}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def size_line(metrics: Metrics, rules_before: int | None = None) -> str:
    before = f" ({rules_before} before simplifying)" if rules_before and rules_before != metrics.rules else ""
    return (
        f"{counted(metrics.rules, 'rule')}{before}, {counted(metrics.conditions, 'condition')}; micro-CREP "
        f"{metrics.micro_crep:.2f}, macro-CREP {metrics.macro_crep:.2f}, balanced CREP {metrics.balanced_crep:.2f}"
    )


def column_contents(column: ColumnSummary) -> str:
    if column.values is not None:
        more = f", and {len(column.values) - 6:,} more" if len(column.values) > 6 else ""
        return ", ".join(column.values[:6]) + more
    if column.mean is not None:
        return f"{column.minimum:,.10g} to {column.maximum:,.10g}, mean {float(f'{column.mean:.4g}'):,.10g}"
    return "" if column.minimum is None else f"{column.minimum} to {column.maximum}"


def careful_advice(table: Table, settings: Settings) -> str | None:
    """Why cross-validation would be wiser here, if it would."""
    rows = table.y.value_counts() * settings.validation_share
    if settings.careful or (rows.sum() >= _FEW_VALIDATION_ROWS and rows.min() >= _FEW_VALIDATION_ROWS_OF_A_CLASS):
        return None
    return (
        f"Only about {rows.sum():,.0f} rows, {rows.min():.0f} of them in the rarest class, would judge the trials, "
        "so luck plays a part in the fronts. Cross-validation is steadier."
    )


def run_facts(run: Run) -> str:
    if run.kind == "benchmark":
        repeats = f"{counted(run.plan['seeds'], 'seed')} × {counted(run.plan['folds'], 'fold')}"
        return f"{repeats} · {counted(run.settings.trials, 'trial')} · {run.settings.preset} preset"
    table = run.tables[0]
    return f"{counted(table.rows, 'row')} · target {table.target} · {counted(run.settings.trials, 'trial')} a method"


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def verdict(best: Solution, comparison: Comparison, axes: Axes) -> str:
    """Markdown, without user text: the best trade-off, and what it gives up against the ensemble."""
    score = axes.score_of(best)
    size = f"{counted(best.train.rules, 'rule')} and CREP {best.train.micro_crep:.2f}"
    sentence = f"Best trade-off: **{method_title(best.method)}** scores **{score:.1%}** with {size}"
    ensemble_score = comparison.ensemble.validation.get(axes.score) if comparison.ensemble else None
    if ensemble_score is None:
        return f"{sentence}."
    gap = round(100 * (score - ensemble_score), 1)
    relation = f"{abs(gap)} points {'above' if gap > 0 else 'below'}" if gap else "level with"
    return f"{sentence}, {relation} the ensemble."
