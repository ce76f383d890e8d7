"""Two rule sets' differences, and the rates by group, as figures and tables."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.differences import Difference
from rulefront.data.labels import as_text
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.amount_text import rough_text
from rulefront.rules.text_writer import premises_text
from rulefront.search.records import Solution
from rulefront.views.amount_differences import amounts_figure
from rulefront.views.markup import plot_text, render
from rulefront.views.palette import DISAGREEING, NEUTRAL, class_colour, faded

_MOST_RULES_A_SIDE = 12
_MOST_CHANGES = 16
_MOST_CLASSES_OF_OTHER_RULES = 4


class Contrast(NamedTuple):
    """A figure of two sets' decisions with its caption, and by heading the columns to put beside `rows` that change."""

    figure: go.Figure
    caption: str
    rows: np.ndarray
    columns: dict[str, np.ndarray]


def contrast(found: Difference, pair: Sequence[Solution], letters: Sequence[str], rows: LabelledRows) -> Contrast:
    changed, decisions = np.array(found.changed_rows, dtype=np.intp), [s.ruleset.decide(rows.rows) for s in pair]
    if rows.amounts is None:
        figure, labels = flow_figure(found, pair, letters), np.array(pair[0].train.classes, dtype=object)
        caption = "Which rules pass rows to which. In the red flows the decision changes."
        said = [labels[rows.positions_of(s.ruleset)[each.label]] for s, each in zip(pair, decisions, strict=True)]
    else:
        figure, said = amounts_figure(pair, letters, rows), [s.ruleset.predict(rows.rows) for s in pair]
        gaps = np.abs(said[0] - said[1])
        caption = (
            f"The two sets' amounts are on average {rough_text(float(rows.shares @ gaps))} apart. A circle stands for "
            "the rows that get the same two amounts, and the further from the diagonal, the more the sets disagree."
        )
        changed = changed[np.argsort(-gaps[changed], kind="stable")]
    columns: dict[str, np.ndarray] = {}
    for letter, answers, each in zip(letters, said, decisions, strict=True):
        columns |= {f"{letter} says": answers[changed], f"{letter}'s rule": each.rule[changed]}
    return Contrast(figure, caption, changed, columns)


def flow_figure(found: Difference, pair: Sequence[Solution], letters: Sequence[str]) -> go.Figure:
    """Which rules pass rows to which. Flows in which the decision changes are red."""
    labels, colours, details = [], [], []
    node_of: dict[tuple[int, int], int] = {}
    for side, (solution, letter) in enumerate(zip(pair, letters, strict=True)):
        ruleset, sizes = solution.ruleset, Counter[int]()
        for flow in found.flows:
            sizes[(flow.source, flow.target)[side]] += flow.rows
        commonest = dict(sizes.most_common(_MOST_RULES_A_SIDE))
        for number in sorted(sizes):
            label = as_text(ruleset.classes[ruleset.class_table[number]])
            name = (f"rule {number}" if number else "fallback") if number in commonest else "other rules"
            # The intercept is the main reason of rows of any class.
            intercept = not ruleset.way.rules_compete and number == len(ruleset)
            text = f"{letter} no term stands out" if intercept else f"{letter} {name} → {plot_text(label)}"
            if pooled := number not in commonest and len(ruleset.classes) > _MOST_CLASSES_OF_OTHER_RULES:
                text = f"{letter} other rules"
            if text not in labels:
                labels.append(text)
                colours.append(NEUTRAL if intercept or pooled else class_colour(solution.train.classes.index(label)))
                details.append(
                    plot_text(premises_text(ruleset.rules[number - 1].premises)) if name.startswith("rule") else ""
                )
            node_of[side, number] = labels.index(text)
    links = Counter[tuple[int, int, bool]]()
    for flow in found.flows:
        links[node_of[0, flow.source], node_of[1, flow.target], flow.changed] += flow.rows
    node = {"label": labels, "color": colours, "customdata": details, "pad": 16, "thickness": 16, "line": {"width": 0}}
    link = {
        "source": [source for source, _, _ in links],
        "target": [target for _, target, _ in links],
        "value": list(links.values()),
        "color": [faded(DISAGREEING, 0.5) if changed else faded(NEUTRAL, 0.22) for _, _, changed in links],
        "hovertemplate": "%{value} rows from %{source.label} to %{target.label}<extra></extra>",
    }
    node["hovertemplate"] = "%{label}: %{value} rows<br>%{customdata}<extra></extra>"
    sankey = go.Sankey(
        node=node, link=link, valueformat=",d", textfont={"size": 14, "shadow": "none"}, arrangement="fixed"
    )
    return go.Figure(sankey, {"height": max(280, 24 * len(labels)), "margin": {"l": 4, "r": 4, "t": 10, "b": 14}})


def changes_html(found: Difference, first: str, second: str) -> str:
    """Many classes have thousands of kinds of change, so then only the commonest are listed."""
    shown, rest = found.changes, []
    if len(shown) > _MOST_CHANGES:
        commonest = sorted(shown, key=lambda change: -change.rows)
        shown, rest = commonest[: _MOST_CHANGES - 1], commonest[_MOST_CHANGES - 1 :]
    body = [
        [
            change.before,
            change.after,
            change.true,
            f"{change.rows:,}",
            "neither" if change.better is None else (first, second)[change.better],
        ]
        for change in shown
    ]
    if rest:
        body.append([f"{len(rest):,} rarer changes", "", "", f"{sum(change.rows for change in rest):,}", ""])
    truth, verdict = ("True mean", "Misses less") if found.measure == "r2" else ("True class", "Right")
    return render("tables", "table", [f"{first} says", f"{second} says", truth, "Rows", verdict], body)
