"""A tree-shaped rule set as a left-to-right diagram, with branches as wide as the rows that take them."""

import textwrap
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rulefront.data.wording import counted
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.branches import Branch, branches_of
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import premises_text
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, faded
from rulefront.views.rule_lines import rule_lines

_MOST_LEAVES = 40
_MOST_LEVELS = 6
_CHARACTERS_ACROSS = 140
_WIDEST_BRANCH = 30
_ROW_HEIGHT, _LINE_HEIGHT = 64, 12


@dataclass(eq=False)
class _DrawnBranch:
    branch: Branch
    depth: int
    share: float
    children: list["_DrawnBranch"] = field(default_factory=list)
    y: float = 0


def tree_figure(ruleset: RuleSet, shown: Metrics) -> go.Figure | None:
    """None if the rules form no tree. The rarest branches of a large tree stay folded."""
    top = branches_of(ruleset)
    if top is None or not top.children:
        return None
    nodes = _unfolded(top, shown)
    rows = count()
    _place(nodes[0], rows)
    leaves, levels = next(rows), max(node.depth for node in nodes)
    traces, labels, rules = [], [], rule_lines(ruleset, shown, shown)
    for parent in nodes:
        for node in parent.children:
            ends_in_rule = not node.branch.children
            line = rules[node.branch.rules[0]]
            colour = line.colour if ends_in_rule else NEUTRAL
            width = max(node.share * _WIDEST_BRANCH, 1.5)
            end = node.depth if node.children else levels
            text = premises_text(node.branch.conditions)
            traces.append(_branch_line(parent, node, end, faded(colour, 0.55), width, text))
            room = int(_CHARACTERS_ACROSS / levels * (end - parent.depth - 0.25))
            lines = textwrap.wrap(text, max(room, 12), max_lines=2, placeholder=" …")
            labels.append(
                _label(
                    "<br>".join(map(plot_text, lines)), parent.depth + 0.25, node.y, yanchor="bottom", yshift=width / 2
                )
            )
            if not node.children:
                what = (
                    f"<b>{plot_text(line.label)}</b> (rule {line.number})"
                    + f"<br>{line.span_text}" * bool(line.span_text)
                    if ends_in_rule
                    else counted(len(node.branch.rules), "more rule")
                )
                labels.append(_label(f"{what}<br>{node.share:.1%} of rows", levels, node.y, xshift=6))
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "height": (_ROW_HEIGHT + _LINE_HEIGHT * bool(rules[0].span_text)) * leaves + 50,
        "margin": {"l": 0, "r": 170, "t": 10, "b": 0},
        "showlegend": False,
        "annotations": labels,
    }
    return go.Figure(
        traces,
        layout | {"xaxis": hidden | {"range": [-0.05, levels]}, "yaxis": hidden | {"range": [leaves - 0.5, -0.9]}},
    )


def _unfolded(top: Branch, shown: Metrics) -> list[_DrawnBranch]:
    nodes = [_DrawnBranch(top, 0, 1.0)]
    folded, leaves = nodes[:], 1
    while folded:
        node = max(folded, key=lambda candidate: candidate.share)
        folded.remove(node)
        if node.depth and (node.depth == _MOST_LEVELS or leaves + len(node.branch.children) - 1 > _MOST_LEAVES):
            continue
        for branch in node.branch.children:
            node.children.append(
                _DrawnBranch(branch, node.depth + 1, sum(shown.rows_decided[i] for i in branch.rules) / shown.rows)
            )
        leaves += len(node.children) - 1
        nodes += node.children
        folded += [child for child in node.children if child.branch.children]
    return nodes


def _place(node: _DrawnBranch, rows: "count[int]") -> None:
    for child in node.children:
        _place(child, rows)
    node.y = (node.children[0].y + node.children[-1].y) / 2 if node.children else next(rows)


def _branch_line(
    parent: _DrawnBranch, node: _DrawnBranch, end: int, colour: str, width: float, text: str
) -> dict[str, Any]:
    along = np.linspace(0, 1, 16)
    eased = along**2 * (3 - 2 * along)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [*(parent.depth + 0.22 * along), parent.depth + 0.6, end],
        "y": [*(parent.y + (node.y - parent.y) * eased), node.y, node.y],
        "line": {"color": colour, "width": width},
        "hoverinfo": "text",
        "text": f"{plot_text(text)}<br>{node.share:.1%} of rows",
    }


def _label(text: str, x: float, y: float, **placement: Any) -> dict[str, Any]:
    return {
        "text": text,
        "x": x,
        "y": y,
        "xanchor": "left",
        "align": "left",
        "showarrow": False,
        "font": {"size": 14},
        **placement,
    }
