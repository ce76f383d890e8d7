"""The tabs of the Robustness page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from rulefront.analysis.abstention import abstention_on
from rulefront.analysis.coverage_space import coverage_on
from rulefront.analysis.decision_regions import scale_of
from rulefront.analysis.robustness import MASKS, SHARES, BlankingTrial, Curve, lead_by_chance
from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import characteristic_form
from rulefront.dashboard.widgets.row_tables import class_of_interest
from rulefront.data.wording import counted
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.palette import method_colour
from rulefront.views.region_plot import region_figure, regions_caption
from rulefront.views.robustness_plots import abstention_figure, blanking_figure, coverage_figure
from rulefront.views.robustness_tables import TYPICAL_SHARE, blanking_html, blanking_verdict
from rulefront.views.wording import PART_TITLES, pin_names

_SETTINGS = {"mixed": "Only when deciding (mixed)", "incomplete": "When learning too (incomplete)"}
_COLUMNS_LISTED = 5


@dataclass(frozen=True)
class _Scene:
    run: Run
    pins: Sequence[Solution]
    part: str
    trial: BlankingTrial

    @property
    def rows_phrase(self) -> str:
        used, every = len(self.trial.rows), getattr(self.pins[0], self.part).rows
        phrase = counted(every, f"{PART_TITLES[self.part].lower()} row")
        return f"the {phrase}" if used == every else f"a sample of {used:,} of the {phrase}"


def show(run: Run, pins: Sequence[Solution]) -> None:
    context = loading.context_of(run)
    parts = context.problem.settings.design.held_out_parts
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        titles = {part: f"{PART_TITLES[part]} rows" for part in parts}
        part = parts[0]
        if len(parts) > 1:
            part = state.looks().one(
                st.segmented_control, "held_out", "Rows", titles, part, label_visibility="collapsed"
            )
        st.space("stretch")
        characteristic_form.button(run, pins)
        layout.link("rules", "Read side by side")
    scene = _Scene(run, pins, str(part), BlankingTrial(context, str(part)))
    sections = {
        "Missing values": _missing_values,
        "Decision regions": _regions,
        "Coverage space": _coverage,
        "Abstaining": _abstaining,
    }
    with state.looks().tabs("robustness", sections) as section, layout.errors_shown():
        section(scene)


def _missing_values(scene: _Scene) -> None:
    run, pins, axes = scene.run, scene.pins, scene.trial.axes
    setting = state.looks().one(st.segmented_control, "missing", "Values are missing", _SETTINGS, "mixed")
    curves = [_curve(run.id, scene.part, str(setting), pin.id, scene.trial, pin) for pin in pins]
    names = pin_names(pins)
    if fixed := [name for name, curve in zip(names, curves, strict=True) if curve is None]:
        layout.notice("info", f"Only a method's own sets can be learned again, so no line for {', '.join(fixed)}.")
    shown = {name: curve for name, curve in zip(names, curves, strict=True) if curve is not None}
    if shown:
        plot, table = st.columns([3, 2], gap="medium")
        with plot, layout.panel("blanking"):
            layout.chart(blanking_figure(pins, curves, axes), "blanking")
        with table:
            layout.say(blanking_verdict(shown, axes, lead_by_chance(pins, scene.part, axes)))
            st.html(blanking_html(shown, axes))
            _method_note(scene, setting == "incomplete")
            frame = pd.DataFrame({"share blanked": SHARES} | {name: curve.mean for name, curve in shown.items()})
            layout.download("Download the figures", frame, f"robustness-{setting}.csv")
    _column_losses(scene)


def _method_note(scene: _Scene, relearned: bool) -> None:
    learning = (
        f" Each set is learned again, with its parameters, on {len(scene.trial.training_rows):,} training rows with "
        "the same share blanked."
    )
    st.caption(
        f"Values are blanked at random in {scene.rows_phrase}, the same for every set. A line is the mean of {MASKS} "
        f"such masks, and its band their range. At 0% it is the *original* setting.{learning * relearned} The "
        "bands leave out the luck of the rows, which the sentence above allows for."
    )


@st.cache_resource(max_entries=64, show_spinner="Blanking values...")
def _curve(run_id: str, part: str, setting: str, pin_id: str, _trial: BlankingTrial, _pin: Solution) -> Curve | None:
    return _trial.mixed(_pin.ruleset) if setting == "mixed" else _trial.incomplete(_pin)


def _column_losses(scene: _Scene) -> None:
    axes, trial = scene.trial.axes, scene.trial
    st.markdown("##### The columns whose loss hurts most")
    losses = []
    for pin in scene.pins:
        original = trial.score(pin.ruleset, trial.rows)
        worst = list(trial.without_each_column(pin.ruleset).items())[:_COLUMNS_LISTED]
        losses.append(
            [(column, score, (score - original) * (1 if axes.lower_is_better else -1)) for column, score in worst]
        )
    widest = max((loss for lines in losses for _, _, loss in lines), default=0)
    for pin, lines in zip(_side_by_side(scene.pins, "losses"), losses, strict=True):
        colour = method_colour(pin.method)
        layout.bars(
            [
                layout.Bar(column, loss / widest if loss > 0 else 0, colour, f"to {axes.format(score)}")
                for column, score, loss in lines
            ]
        )
        if not lines:
            st.caption("It tests no column.")
    st.caption(f"{axes.title} when that one column is missing in every row. A bar is as long as the loss.")


def _regions(scene: _Scene) -> None:
    rows, rulesets = scene.trial.rows, [pin.ruleset for pin in scene.pins]
    tested = sorted(
        dict.fromkeys(column for ruleset in rulesets for column in ruleset.columns),
        key=lambda column: -sum(column in ruleset.columns for ruleset in rulesets),
    )
    columns = list(dict.fromkeys([*tested, *rows.features.positions]))
    if len(columns) < 2:
        return layout.notice("info", "Regions need two columns, and this table has one.")
    with st.container(horizontal=True):
        first = state.looks().one(st.selectbox, "across", "Across", {c: c for c in columns}, columns[0], width=300)
        others = {column: column for column in columns if column != first}
        second = state.looks().one(st.selectbox, "up", "Up", others, next(iter(others)), width=300)
    across, up = (scale_of(column, rows.features, rulesets) for column in (first, second))
    for pin in _side_by_side(scene.pins, "regions"):
        layout.chart(region_figure(pin.ruleset, rows, across, up), f"area_{pin.id}")
    st.caption(regions_caption(rows, scene.rows_phrase))


def _coverage(scene: _Scene) -> None:
    if reason := why_not("coverage", scene.run.settings.task):
        return layout.notice("info", reason)
    sample, rows = scene.pins[0].train, loading.context_of(scene.run).problem.training
    positive = class_of_interest(scene.run, sample)
    for pin in _side_by_side(scene.pins, "coverage"):
        paths = coverage_on(pin.ruleset, rows, sample.classes.index(positive))
        layout.chart(coverage_figure(paths, positive), f"coverage_{pin.id}")
        if not paths.rules:
            st.caption("No rule with conditions is for this class. Choose another to see the paths.")
    st.caption(
        "A rule starts at the top right, matching every row, and each condition moves it down and to the left; a rule "
        "that is one OR grows from the bottom left. The top left is perfect, and the dotted line is chance. The star "
        "counts the rows to which the whole set gives the class. Counts are of the training rows, and a set's ten "
        "widest rules are drawn."
    )


def _abstaining(scene: _Scene) -> None:
    if reason := why_not("abstention", scene.run.settings.task):
        return layout.notice("info", reason)
    if not any(pin.ruleset.way.can_abstain for pin in scene.pins):
        return layout.notice(
            "info",
            "None of the pinned sets can abstain. One that decides by the nearest rule can, where a row meets too "
            'little of every rule: use "Make it characteristic".',
        )
    titles = {share: f"{share:.0%}" for share in SHARES}
    share = state.looks().one(st.select_slider, "blanked", "Values blanked", titles, TYPICAL_SHARE, width=360)
    rows = scene.trial.masked(share)
    with layout.panel("abstaining"):
        layout.chart(abstention_figure(scene.pins, [abstention_on(pin.ruleset, rows) for pin in scene.pins]), "answers")
    st.caption(
        "A set stays undecided if a row meets less than the *floor* of every rule's conditions. Each point is one "
        f"floor, on {scene.rows_phrase}. A set that cannot abstain is a single point at the right."
    )


def _side_by_side(pins: Sequence[Solution], key: str) -> Iterator[Solution]:
    """Each pin in turn, while a panel with its name is open."""
    across = 3 if len(pins) == 3 else 2
    cells = [cell for _ in range(0, len(pins), across) for cell in st.columns(across)]
    for cell, name, pin in zip(cells, pin_names(pins), pins, strict=False):
        with cell, layout.panel(f"{key}_{pin.id}", height="stretch"):
            layout.titled(name, f"{counted(pin.train.rules, 'rule')}, CREP {pin.train.micro_crep:.2f}")
            yield pin
