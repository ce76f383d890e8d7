"""Solutions and rules as tables, to show and to download."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from rulefront.metrics.axes import Axes
from rulefront.metrics.structure import STRUCTURE_MEASURES, Structure
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.markup import render
from rulefront.views.rule_lines import rule_lines
from rulefront.views.wording import method_title, percent, score_text

_WITHIN = "Within range"


def solutions_frame(comparison: Comparison, axes: Axes, picks: Sequence[Solution]) -> pd.DataFrame:
    """Every solution by id, with validation scores and training complexities; front members first."""
    on_front = {s.id for method in comparison.settings.methods for s in comparison.front(method, axes)}
    picked, alike = ({solution.id for solution in some} for some in (picks, comparison.alike))
    within = {solution.id for found in comparison.by_method.values() for solution in found}
    ordered = sorted(
        comparison.solutions, key=lambda s: (s.id not in on_front, axes.complexity_of(s), -axes.score_of(s))
    )
    rows = {
        s.id: {
            "Method": s.params.get("name") or method_title(s.method),
            "Standing": "automatic pick"
            if s.id in picked
            else "on the front"
            if s.id in on_front
            else "typed"
            if s.method == OWN_RULES
            else "beaten"
            if s.id in within
            else "outside the limits",
            "Against the recommended": "recommended" if s is comparison.recommended else "as good" * (s.id in alike),
            **({axes.title: axes.shown(s.validation)} if axes.score not in axes.scores else {}),
            **{title: getattr(s.validation, name) for name, title in axes.scores.items()},
            _WITHIN: s.validation.within_range,
            **{title: getattr(s.train, name) for name, title in axes.complexities.items()},
        }
        for s in ordered
    }
    return pd.DataFrame.from_dict(rows, orient="index").dropna(axis=1, how="all")


def number_formats(frame: pd.DataFrame, axes: Axes) -> dict[str, str]:
    """By column of a `solutions_frame`, how its numbers are to be shown: as "percent", or by a printf format."""
    formats = dict.fromkeys(["Share caught", "Share cleared", _WITHIN], "percent")
    for name, title in axes.scores.items():
        if title in frame:
            texts = [replace(axes, score=name).format(value) for value in frame[title].dropna()]
            decimals = max(len(text.partition(".")[2]) for text in texts)
            formats[title] = "percent" if texts[0].endswith("%") else f"%,.{decimals}f"
    return formats | {title: "%.2f" for title in axes.complexities.values() if "CREP" in title}


def rules_frame(solution: Solution, part: str) -> pd.DataFrame:
    shown = getattr(solution, part)
    return pd.DataFrame(
        {
            "rule": line.number,
            "conditions": line.opening,
            **line.given,
            "rows decided": line.decided,
            "share decided": line.decided / shown.rows,
            "rows matched": line.matched,
            **line.fit,
            "conditions read": line.cost,
            "contribution to CREP": line.contribution,
            **line.truths,
        }
        for line in rule_lines(solution.ruleset, shown, solution.train)
    )


def details_html(
    names: Sequence[str],
    solutions: Sequence[Solution],
    part: str,
    structures: Sequence[Structure],
    interpretability: Sequence[dict[str, float | None]],
    axes: Axes,
) -> str:
    """All measures of some sets, a column each. Scores are on `part`, and the rest on the training rows."""

    def number(value: float | None) -> str:
        return "n/a" if value is None else f"{round(value, 3):g}"

    figures = [getattr(solution, part) for solution in solutions]
    body = [[title, *(score_text(axes, name, each) for each in figures)] for name, title in axes.scores.items()]
    if axes.score not in axes.scores:
        body.insert(0, [axes.title, *(axes.text(each) for each in figures)])
    if figures[0].within_range is not None:
        body.append([_WITHIN, *(percent(each.within_range) for each in figures)])
    sizes = {**axes.complexities, "largest_value_set": "Largest value set"}
    body += [[title, *(number(getattr(s.train, name)) for s in solutions)] for name, title in sizes.items()]
    body += [
        [title, *(number(getattr(s, name)) for s in structures)] for name, (title, _) in STRUCTURE_MEASURES.items()
    ]
    body += [[title, *(number(scores[title]) for scores in interpretability)] for title in interpretability[0]]
    return render("tables", "table", ["", *names], body, help=dict(STRUCTURE_MEASURES.values()))
