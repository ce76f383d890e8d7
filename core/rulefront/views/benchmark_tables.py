"""A benchmark's tables as HTML, Markdown, LaTeX and CSV."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rulefront.analysis.statistics import SIGNIFICANCE, TESTS, ResultTable, result_table
from rulefront.data.wording import counted
from rulefront.runs.store import Run
from rulefront.views.markup import render, spreadsheet_csv
from rulefront.views.wording import method_title

Records = Sequence[Mapping[str, Any]]

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "[": "{[}",
}
_LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}


@dataclass(frozen=True)
class _Grid:
    """`bold` holds (row, column) positions in `body`."""

    title: str
    head: list[str]
    body: list[list[str]]
    foot: list[list[str]]
    bold: set[tuple[int, int]]


def bold_note(test: str) -> str:
    return f"Mean ± deviation. Bold: the best, and those that {TESTS[test]} at {SIGNIFICANCE} cannot tell from it."


def table_html(table: ResultTable) -> str:
    grid = _grid(table)
    return render("tables", "table", grid.head, grid.body, grid.foot, grid.bold)


def tables_as_text(
    records: Records, measures: Iterable[str], folds: int, test: str, form: str, partial: str = ""
) -> str:
    """`form` is "markdown", "latex" or "csv". `partial` is from `partial_note`."""
    tables = [table for name in measures if (table := result_table(records, name, folds, test))]
    if form == "csv":
        return _csv(pd.DataFrame([row for table in tables for row in _long_rows(table)]), partial)
    if form == "latex":
        return "\n\n".join(_latex(_grid(table), f"{partial} {bold_note(test)}".strip()) for table in tables)
    return "\n\n".join([*filter(None, [partial]), *(_markdown(_grid(table)) for table in tables), bold_note(test)])


def records_csv(records: Records, partial: str = "") -> str:
    return _csv(pd.DataFrame(records).drop(columns=["front", "params"], errors="ignore"), partial)


def partial_note(run: Run) -> str:
    """For whatever leaves the app before the benchmark has ended. Empty once it has."""
    done, total = (sum(getattr(step, count) for step in run.steps) for count in ("done", "total"))
    return "" if run.status == "finished" else f"Partial results: {done} of {total} folds are done."


def _csv(frame: pd.DataFrame, partial: str) -> str:
    return spreadsheet_csv(frame.assign(partial=partial) if partial else frame)


def failure_lines(records: Records) -> list[str]:
    failures = Counter((r["method"], r["dataset"], r["error"]) for r in records if "error" in r)
    return [
        f"{method} failed on {counted(n, 'fold')} of {dataset}: {why}" for (method, dataset, why), n in failures.items()
    ]


def _grid(table: ResultTable) -> _Grid:
    def cell(mean: float, deviation: float = math.nan) -> str:
        return "n/a" if math.isnan(mean) else f"{mean:.2f}" + ("" if math.isnan(deviation) else f" ± {deviation:.2f}")

    body = [[name, *map(cell, table.means.loc[name], table.deviations.loc[name])] for name in table.means.index]
    foot = [["Mean", *map(cell, table.overall)], ["Average rank", *map(cell, table.ranks)]]
    bold = {(int(row), int(column) + 1) for row, column in zip(*table.best.to_numpy().nonzero(), strict=True)}
    return _Grid(table.measure.title, ["Table", *map(method_title, table.means.columns)], body, foot, bold)


def _long_rows(table: ResultTable) -> Iterable[dict[str, Any]]:
    for (dataset, method), mean in table.means.stack().dropna().items():
        figures = {
            "mean": mean,
            "deviation": table.deviations.loc[dataset, method],
            "best": table.best.loc[dataset, method],
        }
        yield {
            "measure": table.measure.title,
            "dataset": dataset,
            "method": method,
            **figures,
            "average_rank": table.ranks[method],
        }


def _rows(grid: _Grid, escape: Any, embolden: str) -> list[list[str]]:
    body = [
        [embolden % escape(cell) if (r, c) in grid.bold else escape(cell) for c, cell in enumerate(row)]
        for r, row in enumerate(grid.body)
    ]
    return [[*map(escape, grid.head)], *body, *([*map(escape, row)] for row in grid.foot)]


def _markdown(grid: _Grid) -> str:
    rows = _rows(grid, lambda cell: re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", cell), "**%s**")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    return "\n".join([f"### {grid.title}", "", *lines])


def _latex(grid: _Grid, note: str) -> str:
    def escape(text: str) -> str:
        return "".join(_LATEX.get(sign, sign) for sign in text)

    head, *lines = (" & ".join(row) + r" \\" for row in _rows(grid, escape, r"\textbf{%s}"))
    return "\n".join(
        [
            r"\begin{table}",
            rf"\caption{{{escape(f'{grid.title}. {note}')}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(grid.head) - 1)}}}",
            *(r"\hline", head, r"\hline", *lines[: len(grid.body)], r"\hline", *lines[len(grid.body) :], r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
