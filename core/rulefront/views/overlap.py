"""The rows that rules share, as a grid and as a table."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.overlap import Overlap, SharedRows
from rulefront.rules.ruleset import RuleSet
from rulefront.views.markup import plot_text, render
from rulefront.views.palette import AGREEING, DISAGREEING, faded

MOST_PAIRS_LISTED = 12
_MOST_RULES_WITH_COUNTS = 16


def overlap_figure(found: Overlap, ruleset: RuleSet) -> go.Figure:
    """A cell for each pair of rules, deeper for more shared rows, and red where their classes differ."""
    numbers = list(found.matched)
    size = len(numbers) - 1
    depth, counts, hovers = np.full((size, size), np.nan), *np.full((2, size, size), "", dtype=object)
    for pair in found.pairs:
        line, place = numbers.index(pair.second) - 1, numbers.index(pair.first)
        depth[line][place] = (pair.rows / found.pairs[0].rows) ** 0.5 * (-1 if _disagree(pair, ruleset) else 1)
        counts[line][place] = f"{pair.rows:,}"
        hovers[line][place] = plot_text(
            f"Rules {pair.first} and {pair.second} share {pair.rows:,} rows. Decided by: {_deciders(pair)}"
        )
    grid = go.Heatmap(
        z=depth,
        x=[str(number) for number in numbers[:-1]],
        y=[f"Rule {number}" for number in numbers[1:]],
        text=counts,
        texttemplate="%{text}" if size < _MOST_RULES_WITH_COUNTS else None,
        textfont={"color": "#0b0d12"},
        hovertext=hovers,
        hoverinfo="text",
        hoverongaps=False,
        zmin=-1,
        zmax=1,
        colorscale=[[0, DISAGREEING], [0.5, faded("#e4e6ee", 0.9)], [1, AGREEING]],
        showscale=False,
        xgap=3,
        ygap=3,
    )
    axes = {"type": "category", "showgrid": False, "fixedrange": True}
    return go.Figure(
        grid,
        {
            "height": min(640, 110 + 36 * size),
            "margin": {"l": 4, "r": 4, "t": 10, "b": 14},
            "xaxis": axes | {"title": "shares rows with rule"},
            "yaxis": axes | {"autorange": "reversed"},
        },
    )


def pairs_html(found: Overlap, ruleset: RuleSet, classes: Sequence[str]) -> str:
    """Pairs whose classes differ come first: only there does it matter which rule decides."""

    def named(number: int) -> str:
        return f"{number} → {ruleset.way.outcome_text(number - 1)}"

    def truth(pair: SharedRows) -> str:
        commonest = sorted(zip(pair.true_classes, classes, strict=True), reverse=True)[:3]
        return ", ".join(f"{rows:,} {label}" for rows, label in commonest if rows)

    listed = sorted(found.pairs, key=lambda pair: not _disagree(pair, ruleset))[:MOST_PAIRS_LISTED]
    body = [[named(p.first), named(p.second), f"{p.rows:,}", _deciders(p), truth(p)] for p in listed]
    return render("tables", "table", ["Rule", "and rule", "Shared rows", "Decided by", "True classes"], body)


def _disagree(pair: SharedRows, ruleset: RuleSet) -> bool:
    return ruleset.rules[pair.first - 1].label != ruleset.rules[pair.second - 1].label


def _deciders(pair: SharedRows) -> str:
    if len(pair.deciders) < 2:
        return f"rule {next(iter(pair.deciders))}" if pair.deciders else "the total"
    named = [f"rule {number} ({rows:,})" for number, rows in pair.deciders.items()]
    return ", ".join(named[:3]) + ", …" * (len(named) > 3)
