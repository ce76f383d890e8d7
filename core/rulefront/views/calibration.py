"""The calibration plot of some rule sets, and a sentence on what it shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from rulefront.analysis.calibration import Calibration, calibration_on
from rulefront.data.labels import as_text, find_label
from rulefront.search.problem import Problem
from rulefront.search.records import Solution
from rulefront.views.markup import plot_text
from rulefront.views.palette import NEUTRAL, PIN_LETTERS, faded
from rulefront.views.robustness_plots import line_figure, line_styles
from rulefront.views.wording import PART_TITLES, joined

CALIBRATION_NOTE = (
    "Each point is a group of rows with about the same probability, and its bar is a 95% interval. "
    "On the diagonal, the probability came true. Below it, the probability was too high."
)


class CalibrationView(NamedTuple):
    """`sentence` is plain text, with the user's class in it."""

    figure: go.Figure
    sentence: str


def class_of_interest(problem: Problem) -> int:
    """The position of the class that the user named, or else of the rarest."""
    label = problem.settings.class_of_interest
    named = None if label is None else find_label(label, problem.dataset.classes)
    return int(np.bincount(problem.dataset.y).argmin()) if named is None else named


def calibration_view(
    problem: Problem, pins: Sequence[Solution], part: str = "test", positive: int | None = None
) -> CalibrationView:
    """For one to four sets. `positive` is a class's position; by default, that of the class of interest."""
    rows, positive = problem.parts[part], class_of_interest(problem) if positive is None else positive
    found, label = [calibration_on(pin.ruleset, rows, positive) for pin in pins], as_text(rows.classes[positive])
    return CalibrationView(_figure(pins, found, plot_text(label)), _sentence(found, label, part))


def _sentence(found: Sequence[Calibration], label: str, part: str) -> str:
    named = dict(zip(PIN_LETTERS, found, strict=False))
    units = {PIN_LETTERS[0]: " percentage points"}
    gaps = joined([f"{100 * each.gap:.1f}{units.get(letter, '')} for {letter}" for letter, each in named.items()])
    off = joined([letter for letter, each in named.items() if each.beyond_chance])
    verdict = f"which for {off} is more than chance explains" if off else "which could be chance"
    rows = f"On the {PART_TITLES[part].lower()} rows"
    return f"{rows}, the probability of “{label}” is on average off by {gaps}, {verdict}."


def _figure(pins: Sequence[Solution], found: Sequence[Calibration], label: str) -> go.Figure:
    top = max(max(band.predicted, band.interval[1]) for each in found for band in each.bands)
    line = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    traces = [go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=line, name="Exactly right", hoverinfo="skip")]
    for style, each in zip(line_styles(pins), found, strict=True):
        observed = np.array([band.observed for band in each.bands])
        low, high = np.array([band.interval for band in each.bands]).T
        bars = {"array": high - observed, "arrayminus": observed - low, "color": faded(style["line"]["color"], 0.45)}
        traces.append(
            go.Scatter(
                style,
                x=[band.predicted for band in each.bands],
                y=observed,
                error_y=bars | {"thickness": 1.5, "width": 3},
                text=[f"{band.hits:,} of {band.rows:,}" for band in each.bands],
                hovertemplate="Predicted %{x:.0%}, observed %{y:.0%} (%{text})",
            )
        )
    axis = {"tickformat": ".0~%" if top > 0.1 else ".1~%", "range": [-0.02 * top, 1.03 * top]}
    across, up = f"Predicted probability of “{label}”", f"Share that truly is “{label}”"
    return line_figure(traces, axis | {"title": across}, axis | {"title": up}, 460)
