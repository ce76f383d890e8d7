"""One self-contained HTML page on a comparison, for a reader who does not have Rulefront."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import combinations
from typing import Any

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from rulefront.analysis.differences import difference_on
from rulefront.analysis.groups import MOST_GROUPS, group_columns, rates_in_run
from rulefront.analysis.scope import why_not
from rulefront.data.summary import TableSummary, summarize
from rulefront.data.task import CLASSIFICATION, REGRESSION
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.metrics.axes import COMPLEXITIES, Axes
from rulefront.metrics.costs import position_of_interest
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.metrics.limits import Limits
from rulefront.search.comparison import Comparison
from rulefront.search.context import package_versions
from rulefront.search.records import Solution
from rulefront.search.settings import Settings
from rulefront.views import wording
from rulefront.views.amount_figures import spread_line
from rulefront.views.calibration import CALIBRATION_NOTE, calibration_view
from rulefront.views.cards import card, cards_html, legend_html
from rulefront.views.diagnostics import DIAGNOSTICS_NOTE, diagnostics_html
from rulefront.views.differences import changes_html, contrast
from rulefront.views.front_plot import front_figure
from rulefront.views.groups import groups_html
from rulefront.views.headline import cautions, headline
from rulefront.views.markup import STYLE, render
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.predicted_plot import PREDICTED_TITLE, predicted_view
from rulefront.views.words.results import RESULT_WORDS

# A printed page is narrower than a screen, and Plotly does not redraw for it.
_PLOT_WIDTH = 940


def report(
    comparison: Comparison,
    pins: Sequence[Solution] | None = None,
    *,
    title: str | None = None,
    notes: str = "",
    limits: Limits | None = None,
    alpha: float = DEFAULT_ALPHA,
    versions: Mapping[str, str] | None = None,
    chosen: Axes | None = None,
    remark: str = "",
) -> str:
    """The page's HTML. `pins` are up to four solutions to set side by side; by default the three best picks.

    `chosen` are the axes of the fronts and picks, and `remark` says which sets were left out beforehand.

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> "We recommend A." in report(result, notes="We recommend A.")
    True
    """
    context, settings = comparison.rows_context, comparison.settings
    if not comparison.solutions:
        raise InputError("This run has no rule sets to report on.")
    narrowed = comparison.narrowed(limits or Limits())
    pins = narrowed.best_picks() if pins is None else pins
    if len(pins) > len(PIN_LETTERS):
        raise InputError(f"At most {len(PIN_LETTERS)} rule sets fit side by side.")
    summary, picks = summarize(context.table), narrowed.picks(chosen, alpha)
    first = chosen or settings.axes
    axes = [first, replace(first, complexity="micro_crep" if first.complexity == "rules" else "rules")]
    cards = [card(solution, "test", letter, fold=False) for solution, letter in zip(pins, PIN_LETTERS, strict=False)]
    parts = {
        "title": title or context.table.name,
        "date": date.today().isoformat(),
        "style": Markup(STYLE),
        "plotly": Markup(get_plotlyjs()),
        "notes": notes.strip(),
        "headline": headline(narrowed),
        "recommended": narrowed.recommended,
        "letter": dict(zip((pin.id for pin in pins), PIN_LETTERS, strict=False)),
        "choice": f"{wording.limits_line(limits or Limits())} {remark} The picks use alpha {alpha:g}.".strip(),
        "goal": wording.goal_line(settings),
        "terms": _terms(comparison),
        "diagnostics": _diagnostics(comparison, pins),
        "diagnostics_note": DIAGNOSTICS_NOTE,
        "cautions": [
            *comparison.basis.warnings,
            *cautions(narrowed),
            *(f"{name} failed: {why}" for name, why in comparison.failures.items()),
        ],
        "fronts": [
            _plot(front_figure(narrowed, a, picks=picks, pins=pins, height=400), f"front{i}")
            for i, a in enumerate(axes)
        ],
        "legend": Markup(legend_html(pins or comparison.solutions)),
        "cards": cards and Markup(cards_html(cards, settings, narrowed, opened=True, chosen=chosen)),
        "check": pins and _CHECKS[settings.axes.task](comparison, pins),
        "differences": _differences(comparison, pins),
        "groups": _groups(comparison, pins),
        "words": RESULT_WORDS[settings.axes.task],
        "table": context.table,
        "summary": summary,
        "columns": [
            [c.name, c.kind, f"{c.missing:,}", "" if c.role in ("key", "group") else wording.column_contents(c)]
            for c in summary.columns
        ],
        "settings": _settings(comparison, versions or package_versions()),
        "outcomes": _outcomes(comparison, summary),
    }
    return render("report", "page", parts)


def _terms(comparison: Comparison) -> list[list[str]]:
    """What the rules were held to, and what they were kept from."""
    schema = comparison.rows_context.table.schema
    why = {"ignored": "by choice", "key": "a key", "group": "makes the groups", "time": "orders the rows"}
    why |= {"weight": "weighs the rows", "unused": "no rule could test it"}
    kept_out = [f"{name} ({why[role]})" for name, role in schema.roles.items() if role in why]
    constraints = " ".join(comparison.settings.constraints.sentences(comparison.settings.class_of_interest))
    rows = {
        "Constraints": constraints or "None.",
        "Rows": comparison.basis.division,
        "Kept out of the rules": ", ".join(kept_out) or "No column.",
    }
    return [[title, text] for title, text in rows.items() if text]


def _diagnostics(comparison: Comparison, pins: Sequence[Solution]) -> Markup:
    positive = comparison.settings.class_of_interest
    if positive is None or not pins:
        return Markup()
    return Markup(diagnostics_html(wording.pin_names(pins), [solution.test for solution in pins], positive))


def _class_weights(settings: Settings) -> str:
    if settings.goal:
        return f"{'the costs, and ' * bool(settings.costs)}a factor of {settings.lean:g} on the class of interest"
    return "the costs" if settings.costs else "equal classes" if settings.class_weight else "none"


def _plot(figure: Any, name: str) -> Markup:
    figure.update_layout(template="plotly_white", width=_PLOT_WIDTH)
    return Markup(
        figure.to_html(include_plotlyjs=False, full_html=False, div_id=name, config={"displayModeBar": False})
    )


def _calibration(comparison: Comparison, pins: Sequence[Solution]) -> dict[str, Any]:
    figure, sentence = calibration_view(comparison.rows_context.problem, pins, "test")
    title = "Can the probabilities be quoted?"
    return {"title": title, "plot": _plot(figure, "calibration"), "sentence": sentence, "note": CALIBRATION_NOTE}


def _predicted(comparison: Comparison, pins: Sequence[Solution]) -> dict[str, Any]:
    # A report is passed on, so it must not say whose each amount is.
    figure, sentence, note = predicted_view(comparison.rows_context, pins, "test", numbered=False)
    return {"title": PREDICTED_TITLE, "plot": _plot(figure, "predicted"), "sentence": sentence, "note": note}


_CHECKS = {CLASSIFICATION: _calibration, REGRESSION: _predicted}


def _outcomes(comparison: Comparison, summary: TableSummary) -> str:
    """What the target holds."""
    if (amounts := comparison.rows_context.problem.dataset.amounts) is not None:
        return f"Amounts: {spread_line(amounts)}."
    sizes = (f"{label} ({counted(rows, 'row')})" for label, rows in summary.classes.items())
    return f"Classes: {', '.join(sizes)}."


def _differences(comparison: Comparison, pins: Sequence[Solution]) -> list[dict[str, Any]]:
    """Every pair, on the test rows."""
    sections, settings, rows = [], comparison.settings, comparison.rows_context.problem.parts["test"]
    for (a, first), (b, second) in combinations(zip(PIN_LETTERS, pins, strict=False), 2):
        found = difference_on(first.ruleset, second.ruleset, rows, settings.costs)
        section: dict[str, Any] = {
            "title": f"From {a} to {b}",
            "line": wording.difference_line(found, a, b, settings.axes_for_any_set),
            "rates": wording.rates_line((first, second), (a, b), "test", settings),
            "details": [],
        }
        if found.changes:
            section["details"] = [
                _plot(contrast(found, (first, second), (a, b), rows).figure, f"flow{a}{b}"),
                Markup(changes_html(found, a, b)),
            ]
        sections.append(section)
    return sections


def _groups(comparison: Comparison, pins: Sequence[Solution]) -> list[Markup]:
    context, named, sample = (
        comparison.rows_context,
        comparison.settings.class_of_interest,
        comparison.solutions[0].train,
    )
    positive = sample.classes[position_of_interest(sample.confusion, sample.classes, named)] if sample.classes else None
    table = context.table
    # A column with a value for nearly every row is a name or a number that identifies, and has no groups.
    kept_out = [
        name
        for name in group_columns(table)
        if table.schema.roles[name] == "ignored"
        and (table.frame[name].dtype.kind == "f" or table.frame[name].nunique() <= MOST_GROUPS)
    ]
    return [
        Markup(
            groups_html(
                column,
                positive,
                wording.pin_names(pins),
                [rates_in_run(s.ruleset, context, "test", column, positive) for s in pins],
            )
        )
        for column in kept_out * bool(pins)
    ]


def _settings(comparison: Comparison, versions: Mapping[str, str]) -> list[list[str]]:
    settings, design, ensemble = comparison.settings, comparison.settings.design, comparison.ensemble
    numbers = comparison.rows_context.problem.row_numbers

    def pairs(values: Mapping[str, Any]) -> str:
        return ", ".join(f"{name} {value}" for name, value in values.items())

    sizes = (
        f"{len(numbers[part]):,} {wording.PART_TITLES[part].lower()}" for part in ("train", *design.held_out_parts)
    )
    rows = {
        "Methods": ", ".join(map(wording.method_title, settings.methods)),
        "Trials per method": f"up to {settings.trials}",
        "Seed": str(settings.seed),
        "Rows": ", ".join(sizes) + " (a separate file)" * bool(design.given_test_rows),
        "Trials judged by": "cross-validation on the training rows" if design.folds else "the validation rows",
        "Searched for": f"{settings.axes.title} against {COMPLEXITIES[settings.complexity]}",
        **({} if why_not("class weights", settings.axes.task) else {"Class weights": _class_weights(settings)}),
        "Simplified": "yes" if settings.simplify else "no",
        "Preset": settings.preset,
        "Ensemble": f"{wording.ensemble_title(ensemble)}: {pairs(ensemble.params)}".rstrip(": ")
        if ensemble
        else "none",
        **{f"Fixed for {wording.method_title(method)}": pairs(fixed) for method, fixed in settings.params.items()},
        "Versions": pairs(versions),
    }
    return [list(row) for row in rows.items()]
