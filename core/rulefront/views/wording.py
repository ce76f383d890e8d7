"""Phrases that the dashboard and the command line share."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rulefront.analysis.differences import Difference
from rulefront.analysis.explanation import Explanation
from rulefront.data.labels import as_text
from rulefront.data.summary import ColumnSummary
from rulefront.data.wording import counted
from rulefront.learners.registry import learner_class
from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import Costs
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.limits import CLEARED, RECALL, Limits
from rulefront.rules.amount_text import amount_text
from rulefront.runs.store import ENSEMBLE_STEP, Run
from rulefront.search.comparison import Comparison
from rulefront.search.goals import rates_phrase
from rulefront.search.records import OWN_RULES, EnsembleRecord, Solution
from rulefront.search.settings import ENSEMBLES, OWN_MODEL, Settings
from rulefront.views.palette import PIN_LETTERS

PART_TITLES = {"train": "Training", "validation": "Validation", "test": "Test"}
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


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def score_text(axes: Axes, name: str, figures: Metrics) -> str:
    """One of the `scores` of these axes, which a set may lack."""
    return "n/a" if getattr(figures, name) is None else replace(axes, score=name).text(figures)


def score_name(axes: Axes) -> str:
    """As it stands within a sentence on a card. Symbols keep their capitals."""
    return axes.title if axes.score in ("r2", "rmse") else axes.title.lower()


def size_line(metrics: Metrics, rules_before: int | None = None) -> str:
    simplified = rules_before and rules_before > len(metrics.rows_decided)
    before = f" ({rules_before} before simplifying)" if simplified else ""
    by_class = f", macro-CREP {metrics.macro_crep:.2f}, balanced CREP {metrics.balanced_crep:.2f}"
    return (
        f"{counted(metrics.rules, 'rule')}{before}, {counted(metrics.conditions, 'condition')}; micro-CREP "
        f"{metrics.micro_crep:.2f}{by_class if metrics.classes else ''}"
    ) + (f"; {metrics.conditions_checked:.2f} conditions checked to find the rule" if metrics.must_be_searched else "")


def column_contents(column: ColumnSummary) -> str:
    if column.values is not None:
        more = f", and {len(column.values) - 6:,} more" if len(column.values) > 6 else ""
        return ", ".join(column.values[:6]) + more
    if column.mean is not None:
        codes = f"; codes {', '.join(f'{code:.15g}' for code in column.codes)}" * bool(column.codes)
        return f"{column.minimum:,.10g} to {column.maximum:,.10g}, mean {float(f'{column.mean:.4g}'):,.10g}{codes}"
    return "" if column.minimum is None else f"{column.minimum} to {column.maximum}"


def run_facts(run: Run) -> str:
    if run.kind == "benchmark":
        repeats = f"{counted(run.plan['seeds'], 'seed')} × {counted(run.plan['folds'], 'fold')}"
        return f"{repeats} · {counted(run.settings.trials, 'trial')} · {run.settings.preset} preset"
    table, costs = run.tables[0], run.settings.costs
    effort = f"{counted(run.settings.trials, 'trial')} a method"
    priced = "a miss costs {}, another error {}".format(*costs.prices) if costs else ""
    last = " · ".join(filter(None, [priced, run.settings.goal.brief if run.settings.goal else ""])) or effort
    return f"{counted(table.rows, 'row')} · target {table.target} · {last}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def ensemble_title(record: EnsembleRecord) -> str:
    return ENSEMBLES.get(record.kind, "Your model")


def ensemble_figure(comparison: Comparison, axes: Axes) -> float | None:
    """What the ensemble itself reaches on this axis, if that is known. The user's may have seen the rows."""
    if comparison.ensemble is None or comparison.ensemble.kind == OWN_MODEL or not comparison.solutions:
        return None
    scores = comparison.ensemble.validation
    if axes.score in axes.scores:
        return scores.get(axes.score)
    return axes.shown(Confusions.among(scores, comparison.solutions[0].train.classes))


def judged_phrase(settings: Settings, solution: Solution | None = None) -> str:
    """Where a validation score comes from. Typed rules cannot be learned again on each fold."""
    if not settings.design.folds:
        return "on validation rows"
    return "on training rows" if solution and solution.method == OWN_RULES else "cross-validated"


def one_answer_line(metrics: Metrics, axes: Axes, rows: str = "the test rows") -> str:
    """Empty if the rules beat every single answer for all."""
    answer = axes.unbeaten_answer(axes.shown(metrics), metrics)
    return f"On {rows}, this is no better than {answer}." if answer else ""


def costs_line(costs: Costs) -> str:
    missed, other = costs.prices
    return f'Missing a "{costs.positive}" costs {missed}; any other error costs {other}.'


def goal_line(settings: Settings) -> str:
    """What the search aimed at."""
    positive, limits = settings.class_of_interest, settings.limits
    aims = {
        COST: "lose the least",
        RECALL: f'catch the most "{positive}"',
        CLEARED: "clear the most rows",
        "r2": "come as near to the true amounts as possible (the least squared error, and so the greatest R²)",
    }
    aim = aims.get(settings.axes.score, "get the greatest share of each class right, on average (balanced accuracy)")
    within = f", with rules that {limits}" if limits and str(limits) else ""
    return f"The goal is to {aim}{within}." + (f" {costs_line(settings.costs)}" if settings.costs else "")


def is_outside_limits(solution: Solution, settings: Settings) -> bool:
    return bool(settings.limits and not settings.limits.admit(solution.validation))


def chosen_goal(settings: Settings) -> list[str]:
    """Empty if the run only tells the classes apart."""
    return [goal_line(settings)] if settings.costs or settings.limits else []


def cost_gap(gap: float, cost: float, axes: Axes) -> str:
    """The size of a difference, to as many decimals as the cost that it is from."""
    return f"{abs(gap):,.{len(axes.format(cost).partition('.')[2])}f}"


def limits_line(limits: Limits) -> str:
    """Empty if nothing is limited."""
    return f"The fronts hold only sets that {limits}." if str(limits) else ""


def difference_line(found: Difference, first: str, second: str, axes: Axes) -> str:
    """`axes` has the costs, if the difference is in cost."""
    costly, of_amounts = found.measure == COST, found.measure == "r2"

    def gap(value: float) -> str:
        if of_amounts:
            return f"{round(value, 3) + 0.0:+.3f}"
        return f"{'-' if value < 0 else '+'}{cost_gap(value, found.first, axes)}" if costly else f"{100 * value:+.1f}"

    what = "amount" if of_amounts else "decision"
    moved = f"{len(found.changed_rows):,} of {counted(found.rows, 'row')} change {what} from {first} to {second}."
    if not found.changed_rows:
        return f"{moved} The two decide alike."
    if not found.scored:
        return f"{moved} R² is n/a, since all the rows have the same true amount."
    figures = f"goes from {axes.format(found.first)} to {axes.format(found.second)}"
    unit = "" if costly or of_amounts else " points"
    change = f"{gap(found.change)}{unit} (95% interval {gap(found.low)} to {gap(found.high)})"
    better = second if (found.change < 0) == costly else first
    measure = "By that measure, which ignores the limits, " * bool(axes.limits)
    outcome = "That could be chance." if found.low <= 0 <= found.high else f"{measure}{better} is better beyond chance."
    return f"{moved} {'The cost per row' if costly else axes.plain.title} {figures}: {change}. {outcome}"


def rates_line(pair: Sequence[Solution], letters: Sequence[str], part: str, settings: Settings) -> str:
    """What two sets flag and catch, which is what a run with limits is about. Empty for any other run."""
    if (goal := settings.goal) is None:
        return ""
    return " ".join(
        f"{letter} {rates_phrase(getattr(s, part), goal)}." for letter, s in zip(letters, pair, strict=True)
    )


def value_text(value: str | float | None) -> str:
    return "missing" if value is None else as_text(value)


def flip_line(explanation: Explanation) -> str:
    flip = explanation.flip
    if flip is None:
        return "No change to this row's values was found that would alter the decision."
    changes = " and ".join(
        f"{name} were {value_text(new)} instead of {value_text(explanation.values[name])}"
        for name, new in flip.changes.items()
    )
    by = "the total" if explanation.totals else f"rule {flip.rule}" if flip.rule else "the fallback"
    outcome = f'decide "{flip.label}"' if explanation.span is None else f"give {amount_text(float(flip.label))}"
    return f"If {changes}, {by} would {outcome}." + ("" if flip.fewest else " A smaller change may exist.")


def characteristic_name(source: Solution) -> str:
    title = str(source.params.get("name", method_title(source.method)))
    return title.removesuffix(", characteristic") + ", characteristic"


def pin_names(pins: Sequence[Solution], guard: Callable[[str], str] = str) -> list[str]:
    """`guard` is applied to names that the user typed."""
    titles = (guard(s.params["name"]) if "name" in s.params else method_title(s.method) for s in pins)
    return [f"{letter} · {title}" for letter, title in zip(PIN_LETTERS, titles, strict=False)]
