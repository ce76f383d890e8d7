"""The rows that rules share, as a grid and as a table."""

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.overlap import Overlap, SharedRows
from rulefront.data.task import CLASSIFICATION
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet
from rulefront.views.amount_figures import level_text
from rulefront.views.markup import plot_text, render
from rulefront.views.palette import AGREEING, DISAGREEING, faded

MOST_PAIRS_LISTED = 12
_MOST_RULES_WITH_COUNTS = 16


def overlap_figure(found: Overlap, ruleset: RuleSet) -> go.Figure:
    """A cell for each pair of rules, deeper for more shared rows, and red where they disagree."""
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


def pairs_html(found: Overlap, ruleset: RuleSet, figures: Metrics) -> str:
    """Pairs that disagree come first: only there does it matter which rule decides."""

    def named(number: int) -> str:
        text = f"{number} → {ruleset.way.outcome_text(number - 1)}"
        return text.replace(" (", "\n(") if ruleset.rules[number - 1].span else text

    def truth(pair: SharedRows) -> str:
        if pair.true_mean is not None:
            return level_text(pair.true_mean, figures.deviation)
        commonest = sorted(zip(pair.true_classes, figures.classes, strict=True), reverse=True)[:3]
        return ", ".join(f"{rows:,} {label}" for rows, label in commonest if rows)

    listed = sorted(found.pairs, key=lambda pair: not _disagree(pair, ruleset))[:MOST_PAIRS_LISTED]
    body = [[named(p.first), named(p.second), f"{p.rows:,}", _deciders(p), truth(p)] for p in listed]
    last = "True classes" if figures.classes else "True mean"
    return render("tables", "table", ["Rule", "and rule", "Shared rows", "Decided by", last], body)


def _disagree(pair: SharedRows, ruleset: RuleSet) -> bool:
    rules = ruleset.rules[pair.first - 1], ruleset.rules[pair.second - 1]
    if ruleset.task == CLASSIFICATION:
        return rules[0].label != rules[1].label
    amounts = [amount_of(rule.label) for rule in rules]
    if not ruleset.way.rules_compete:
        return amounts[0] * amounts[1] < 0
    spans = [rule.span or (amount, amount) for rule, amount in zip(rules, amounts, strict=True)]
    return amounts[0] != amounts[1] and not all(
        low <= a <= high for a, (low, high) in zip(amounts[::-1], spans, strict=True)
    )


def _deciders(pair: SharedRows) -> str:
    if len(pair.deciders) < 2:
        return f"rule {next(iter(pair.deciders))}" if pair.deciders else "the total"
    named = [f"rule {number} ({rows:,})" for number, rows in pair.deciders.items()]
    return ", ".join(named[:3]) + ", …" * (len(named) > 3)
