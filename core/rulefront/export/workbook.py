"""A rule set as an Excel workbook: for reading, with no formulas."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from xlsxwriter import Workbook

from rulefront import __version__
from rulefront.data.labels import find_label
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError
from rulefront.export.contents import description
from rulefront.export.wrapping import wrapped
from rulefront.metrics.amount_errors import SPREAD_SHARES
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.conditions import AllOf, AnyOf, Missing, Premise, Threshold
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.text_writer import codes_text, operator_and_values

Cell: TypeAlias = str | float | None

# Excel's limits. A row is at most 409 points high.
_LINE_HEIGHT, _MOST_LINES = 15, 26
_MOST_ROWS, _MOST_COLUMNS, _MOST_DECIMALS = 1_048_576, 16_384, 30
_GENERAL, _COUNT, _SHARE, _DECIMAL = "General", "#,##0", "0.0%", "0.00"
_EXPLAINED = "0.000"
_HEADING_LOOK = {"bold": True, "font_color": "#ffffff", "bg_color": "#2f3b52"}
_BODY_LOOK = {"bottom": 1, "bottom_color": "#d9dce3"}


class _Heading(NamedTuple):
    title: str
    width: int
    number_format: str = _GENERAL


class _Figure(NamedTuple):
    """A cell with a number format of its own."""

    value: float | None
    number_format: str


Row: TypeAlias = Sequence[Cell | _Figure]

_CONDITIONS_READ = _Heading("Conditions read", 13, _COUNT)


def write_workbook(ruleset: RuleSet, metrics: Metrics | None) -> bytes:
    if metrics is not None and (metrics.task, metrics.reading_costs) != (ruleset.task, list(ruleset.costs)):
        raise InputError("These metrics were measured on another rule set.")
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": description(ruleset), "comments": f"Made by Rulefront {__version__}"})
        _add_sheet(book, "Rules", *_rules(ruleset, metrics))
        headings = _CONDITION_HEADINGS + _CODE_HEADINGS * bool(ruleset.codes)
        _add_sheet(book, "Conditions", headings, [row[: len(headings)] for row in _conditions(ruleset)])
        if ruleset.format_version > 1:
            lines = [f"{ruleset.way.reading_line} {ruleset.codes_note}".strip(), None, *ruleset.to_text().split("\n")]
            _add_sheet(book, "How to read", [_Heading("The whole set", 130)], [[line] for line in lines])
        if metrics is not None:
            _add_sheet(book, "Summary", [_Heading("Measure", 44), _Heading("Value", 14, _COUNT)], _summary(metrics))
    return content.getvalue()


def _rules(ruleset: RuleSet, metrics: Metrics | None) -> tuple[list[_Heading], list[Row]]:
    (outcome, rows), words = ruleset.way.table(), ruleset.way.words
    headings = [_Heading(*heading) for heading in (("Rule", 7), ("Step", 14), ("Conditions", 80), *outcome)]
    if metrics is None:
        return headings, [*rows]
    headings += [
        _Heading(words.rows_decided, 10, _COUNT),
        _Heading(words.share_decided, 10, _SHARE),
        _Heading("Rows matched", 11, _COUNT),
    ]
    own, figures = (_of_amounts if ruleset.task == REGRESSION else _of_classes)(ruleset, metrics)
    return headings + own, [[*row, *line] for row, line in zip(rows, figures, strict=True)]


def _of_classes(ruleset: RuleSet, metrics: Metrics) -> tuple[list[_Heading], Iterable[Row]]:
    counts = (_Heading(f"True class: {label}", 13, _COUNT) for label in metrics.classes)
    return [_Heading("Precision", 11, _SHARE), _CONDITIONS_READ, *counts], _figures(ruleset, metrics)


def _of_amounts(ruleset: RuleSet, metrics: Metrics) -> tuple[list[_Heading], Iterable[Row]]:
    assert metrics.rule_within and metrics.rule_errors and metrics.rule_means and metrics.spreads
    amount = _amount_format(metrics)
    titles = ("Mean absolute error", "True mean", *(f"{share:.0%} of true amounts up to" for share in SPREAD_SHARES))
    headings = [_Heading("Within range", 11, _SHARE), _CONDITIONS_READ, *(_Heading(t, 14, amount) for t in titles)]
    counts = [*zip(metrics.rows_decided, metrics.rows_matched, ruleset.costs, strict=True)]
    counts += [(metrics.rows_uncovered, metrics.rows_uncovered, ruleset.length)] * (ruleset.fallback is not None)
    by_rule = zip(counts, metrics.rule_within, metrics.rule_errors, metrics.rule_means, metrics.spreads, strict=True)
    unknown: Row = [None] * len(SPREAD_SHARES)
    return headings, (
        [decided, decided / metrics.rows, matched, within, cost, error, mean, *(spread or unknown)]
        for (decided, matched, cost), within, error, mean, spread in by_rule
    )


def _amount_format(metrics: Metrics) -> str:
    """With the decimals that show three digits of the error."""
    decimals = min(max(2 - math.floor(math.log10(metrics.mae or metrics.deviation or 1)), 0), _MOST_DECIMALS)
    return f"{_COUNT}.{'0' * decimals}" if decimals else _COUNT


def _figures(ruleset: RuleSet, metrics: Metrics) -> Iterator[list[Cell]]:
    for index, decided in enumerate(metrics.rows_decided):
        matched, precision, cost = metrics.rows_matched[index], metrics.precisions[index], ruleset.costs[index]
        counts = (metrics.matched_counts or metrics.class_counts)[index]
        yield [decided, decided / metrics.rows, matched, precision, cost, *counts]
    if ruleset.fallback is not None:
        left, counts = metrics.rows_uncovered, metrics.uncovered_counts
        position = find_label(ruleset.fallback, metrics.classes)
        precision = counts[position] / left if left and position is not None else None
        yield [left, left / metrics.rows, left, precision, ruleset.length, *counts]


_CONDITION_HEADINGS = [
    _Heading("Rule", 7),
    _Heading("Condition", 11),
    _Heading("Joined by", 16),
    _Heading("Column", 30),
    _Heading("Test", 13),
    _Heading("Value", 30),
    _Heading("Or missing", 12),
    _Heading("Closes", 8),
]
_CODE_HEADINGS = [_Heading("Or one of the codes", 22), _Heading("Never one of the codes", 22)]


def _conditions(ruleset: RuleSet) -> Iterator[Row]:
    """A row for each value of each condition, with names and values as the table spells them."""
    for number, rule in enumerate(ruleset.rules, start=1):
        if rule.linear:
            yield [number, 1, None, rule.linear.column, "PER UNIT", None, None, None, None, None]
        for place, (condition, (before, after)) in enumerate(zip(rule.conditions, _joints(rule), strict=True), start=1):
            test, texts = operator_and_values(condition)
            values: Sequence[Cell] = [condition.value] if isinstance(condition, Threshold) else texts
            or_missing = None if isinstance(condition, Missing) else "yes" if condition.or_missing else "no"
            codes: list[Cell] = [None, None]
            if isinstance(condition, Threshold):
                codes = [codes_text(side.or_codes) or None for side in (condition, ~condition)]
            for at, value in enumerate(values or [None], start=1):
                opens, closes = before if at == 1 else "", after if at >= len(values) else ""
                yield [number, place, opens or None, condition.column, test, value, or_missing, closes or None, *codes]


def _joints(rule: Rule) -> list[list[str]]:
    """For each condition, the word and brackets before it in the rule's text, and the brackets after it."""
    joints: list[list[str]] = []

    def walk(parts: Sequence[Premise], word: str, before: str) -> None:
        for part in parts:
            if isinstance(part, AllOf | AnyOf):
                walk(part.parts, "AND" if isinstance(part, AllOf) else "OR", f"{before} (".lstrip())
                joints[-1][1] += ")"
            else:
                joints.append([before, ""])
            before = word

    walk(rule.own_premises, "AND", "")
    walk(rule.supporting_premises, "AND", "SUPPORTED BY")
    return joints


def _summary(metrics: Metrics) -> list[Row]:
    figures = {
        "Rows": _Figure(metrics.rows, _COUNT),
        "Rules": _Figure(metrics.rules, _COUNT),
        "Conditions": _Figure(metrics.conditions, _COUNT),
        "Balanced accuracy": _Figure(metrics.balanced_accuracy, _SHARE),
        "Accuracy": _Figure(metrics.accuracy, _SHARE),
        "ROC AUC": _Figure(metrics.roc_auc, _SHARE),
        "Macro F1": _Figure(metrics.f1, _SHARE),
        "R²": _Figure(metrics.stated_r2, _EXPLAINED),
        "RMSE": _Figure(metrics.rmse, _amount_format(metrics)),
        "Mean absolute error": _Figure(metrics.mae, _amount_format(metrics)),
        "Share within range": _Figure(metrics.within_range, _SHARE),
        "Fidelity to the ensemble": _Figure(metrics.fidelity, _EXPLAINED if metrics.task == REGRESSION else _SHARE),
        "Share answered": _Figure(metrics.answered, _SHARE),
        "Accuracy on the rows answered": _Figure(metrics.accuracy_answered, _SHARE),
        "Micro-CREP (conditions read per decision)": _Figure(metrics.micro_crep, _DECIMAL),
        "Macro-CREP": _Figure(metrics.macro_crep if metrics.classes else None, _DECIMAL),
        "Balanced CREP": _Figure(metrics.balanced_crep if metrics.classes else None, _DECIMAL),
    }
    return [[title, figure] for title, figure in figures.items() if figure.value is not None]


def _add_sheet(book: Workbook, name: str, headings: Sequence[_Heading], rows: Sequence[Row]) -> None:
    lines = [line for row in rows for line in _continued(row, headings)]
    if len(lines) >= _MOST_ROWS or len(headings) > _MOST_COLUMNS:
        raise InputError(f'Excel cannot hold the {len(lines):,} rows and {len(headings):,} columns of "{name}".')
    sheet = book.add_worksheet(name)

    @cache
    def style(number_format: str, heading: bool, text: bool) -> Any:
        look = _HEADING_LOOK if heading else _BODY_LOOK
        align = "left" if number_format == _GENERAL else "right"
        # The quote prefix keeps a text from turning into a formula when someone edits its cell.
        layout = {"align": align, "valign": "top", "text_wrap": True, "quote_prefix": text}
        return book.add_format({"num_format": number_format, **layout, **look})

    def write(row: int, column: int, cell: Cell, number_format: str) -> None:
        look = style(number_format, row == 0, isinstance(cell, str))
        # The general `write` would take some texts for formulas or links.
        if isinstance(cell, str):
            _write_text(sheet, row, column, cell, look)
        elif cell is None:
            sheet.write_blank(row, column, None, look)
        else:
            sheet.write_number(row, column, cell, look)

    for column, heading in enumerate(headings):
        sheet.set_column(column, column, heading.width)
        write(0, column, heading.title, heading.number_format)
    sheet.set_row(0, _height([heading.title for heading in headings], headings))
    for row, line in enumerate(lines, start=1):
        sheet.set_row(row, _height(line, headings))
        for column, (cell, heading) in enumerate(zip(line, headings, strict=True)):
            write(row, column, *(cell if isinstance(cell, _Figure) else (cell, heading.number_format)))
    sheet.freeze_panes(1, 0)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would pass such a text through as its own markup, but it escapes the runs of a rich text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _text_lines(row: Row, headings: Sequence[_Heading]) -> list[list[str]]:
    return [wrapped(cell, h.width) if isinstance(cell, str) else [] for cell, h in zip(row, headings, strict=True)]


def _height(row: Row, headings: Sequence[_Heading]) -> float:
    return _LINE_HEIGHT * min(max(1, *map(len, _text_lines(row, headings))), _MOST_LINES) + 3


def _continued(row: Row, headings: Sequence[_Heading]) -> Iterator[Row]:
    """The row, and further ones in which texts too long for the highest row go on."""
    texts = _text_lines(row, headings)
    yield ["".join(lines[:_MOST_LINES]) if lines else cell for cell, lines in zip(row, texts, strict=True)]
    for start in range(_MOST_LINES, max(map(len, texts)), _MOST_LINES):
        yield ["".join(lines[start : start + _MOST_LINES]) or None for lines in texts]
