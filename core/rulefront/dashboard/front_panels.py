"""The clickable fronts, the preview beside them, and the same choice as a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.widgets.row_tables import class_of_interest
from rulefront.metrics.axes import COMPLEXITIES, SCORES, Axes
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.metrics.limits import Limits
from rulefront.runs.store import Run
from rulefront.search.comparison import Comparison
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.cards import card, cards_html
from rulefront.views.frames import solutions_frame
from rulefront.views.front_plot import front_figure, point_facts, spot
from rulefront.views.headline import headline
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import CREP_HELP, method_title

_ALPHAS = (0.02, 0.05, 0.1, 0.15, 0.2, DEFAULT_ALPHA, 0.33, 0.5, 0.75, 1.0, 2.0, 5.0)
_HOW_CHOSEN = (
    "The recommended set has the best score after a charge for each condition that a reader checks and for each rule. "
    "The expected figure is corrected for its having been chosen among many."
)


@dataclass(frozen=True)
class Controls:
    """`comparison` holds only the solutions that pass the filters."""

    axes: Axes
    alpha: float
    methods: Sequence[str]
    limit: float | None
    comparison: Comparison
    picks: list[Solution]


def recommendation(comparison: Comparison) -> None:
    """`comparison` holds only the solutions that pass the filters."""
    if (best := comparison.recommended) is not None:
        first, *others = headline(comparison)
        with layout.panel("recommended", horizontal=True, vertical_alignment="center"):
            with st.container():
                layout.titled(f"{first} {others[0]}", " ".join(others[1:]))
            layout.link("rules", "Read it", on_click=pinning.pin, args=(best.id,), help=_HOW_CHOSEN)
    layout.notice("warning", *comparison.cautions, *comparison.basis.warnings)


def controls(run: Run, comparison: Comparison) -> Controls:
    def kept(name: str) -> dict:
        return {"key": f"{name}_{run.id}", "persist_state": "session"}

    scores = [name for name in SCORES if all(getattr(s.validation, name) is not None for s in comparison.solutions)]
    titles = {run.settings.axes.score: run.settings.axes.title} | {name: SCORES[name] for name in scores}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        score = st.selectbox(
            "Score",
            list(titles),
            format_func=titles.__getitem__,
            width=220,
            help="Balanced accuracy is the share of each class that is got right, averaged over the classes. "
            "Fidelity is the share of rows on which the rules agree with the ensemble.",
            **kept("score"),
        )
        complexity = st.selectbox(
            "Against",
            list(COMPLEXITIES),
            list(COMPLEXITIES).index(run.settings.complexity),
            COMPLEXITIES.__getitem__,
            width=180,
            help=f"micro-CREP: {CREP_HELP['micro_crep']} The CREP page has an example.",
            **kept("complexity"),
        )
        alpha = st.select_slider(
            "Automatic pick: simpler ↔ more accurate",
            _ALPHAS,
            DEFAULT_ALPHA,
            format_func=lambda value: f"alpha {value:g}",
            width=340,
            help="Each method's pick, ringed, has the greatest alpha × score in percent minus log₂(complexity). At "
            "0.25, four points of score are worth a doubling.",
            **kept("alpha"),
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            hidden = st.pills(
                "Hide methods", run.settings.methods, selection_mode="multi", format_func=method_title, **kept("hidden")
            )
            limit = st.number_input(
                f"{COMPLEXITIES[complexity]}, at most",
                1.0,
                value=None,
                step=1.0,
                format="%g",
                placeholder="No limit",
                **kept(f"limit_{complexity}"),
            )
            limits = _limits(run, comparison, kept)
    view = state.view()
    view.limits, view.alpha = replace(limits, max_rules=int(limit) if limit and complexity == "rules" else None), alpha
    axes = replace(run.settings.axes, score=score, complexity=complexity)
    methods = [method for method in run.settings.methods if method not in hidden]
    within = [
        s
        for s in comparison.narrowed(limits).solutions
        if s.method == OWN_RULES or (s.method in methods and (not limit or axes.complexity_of(s) <= limit))
    ]
    narrowed = replace(comparison, solutions=within)
    if len(within) < len(comparison.solutions):
        layout.notice("info", f"The filters let {len(within)} of {len(comparison.solutions)} rule sets through.")
    return Controls(axes, alpha, methods, limit, narrowed, narrowed.picks(axes, alpha))


def _limits(run: Run, comparison: Comparison, kept: Callable[[str], dict]) -> Limits:
    positive = class_of_interest(run, comparison.solutions[0].train, kept("positive")["key"])
    shares = [
        st.slider(label, 0, 100, start, 5, "%d%%", **kept(label)) / 100
        for label, start in (("Least recall", 0), ("Least precision", 0), ("Most rows flagged", 100))
    ]
    return Limits(positive, shares[0], shares[1], shares[2])


def plot(chosen: Controls, pins: Sequence[Solution]) -> None:
    def clicked() -> None:
        for point in st.session_state["front"]["selection"]["points"][-1:]:
            pinning.pin(point["customdata"][0])

    comparison = chosen.comparison
    figure = front_figure(
        comparison, chosen.axes, methods=chosen.methods, picks=chosen.picks, pins=pins, limit=chosen.limit, height=470
    )
    # A click is an event: naming the preview changes the figure, which empties its selection for the next click.
    figure.update_layout(meta=state.view().previewed)
    with layout.panel("front", gap="xsmall"):
        layout.chart(figure, "front", on_select=clicked, selection_mode="points")
        st.caption(
            "The star marks the recommended set, and scores in the shaded band are too near its own to be told from "
            "it. Rings mark each method's pick, letters your pins, and faint points the trials that were beaten. Test "
            "scores are shown only for pinned sets: choosing by them would make them too hopeful."
        )
        layout.say(comparison.basis.division)


def preview(comparison: Comparison, chosen: Controls, pins: Sequence[Solution]) -> None:
    view, axes = state.view(), chosen.axes
    solution = comparison.by_id.get(view.previewed or "") or next(
        iter(chosen.comparison.best_picks()), comparison.solutions[0]
    )
    here = spot(solution, axes)
    same_spot = [s for s in comparison.solutions if spot(s, axes) == here]
    fronts = [s for method in chosen.methods for s in chosen.comparison.front(method, axes)]
    options = {s.id: s for s in (*same_spot, *filter(None, [chosen.comparison.recommended]), *fronts, *comparison.own)}
    labels = {
        s.id: f"{number}. {s.params.get('name') or method_title(s.method)}: {point_facts(s, axes)}"
        for number, s in enumerate(options.values(), start=1)
    }
    key = f"preview_{labels[solution.id]}_{solution.id}"

    def choose() -> None:
        view.previewed = st.session_state.pop(key)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Rule set to read",
            list(options),
            list(options).index(solution.id),
            labels.__getitem__,
            key,
            on_change=choose,
            label_visibility="collapsed",
        )
        if solution in pins:
            st.button(
                "Unpin", key="toggle_pin", icon=":material/keep_off:", on_click=pinning.unpin, args=(solution.id,)
            )
        else:
            st.button("Pin", key="toggle_pin", icon=":material/keep:", on_click=pinning.pin, args=(solution.id,))
    if len(same_spot) > 1:
        st.caption(f"{len(same_spot)} sets share this spot. They are the first in the list above.")
    letter = PIN_LETTERS[pins.index(solution)] if solution in pins else ""
    st.html(cards_html([card(solution, letter=letter)], comparison.settings, chosen.comparison, brief=True))


def table(chosen: Controls) -> None:
    comparison = chosen.comparison
    section = st.expander("All rule sets as a table", key="all_sets", on_change="rerun")
    if not section.open:
        return
    frame = solutions_frame(comparison, chosen.axes, chosen.picks)
    key = f"sets_{chosen.axes}_{len(frame)}"

    def selected() -> None:
        for row in st.session_state[key]["selection"]["rows"]:
            pinning.pin(frame.index[row])

    formats = dict.fromkeys([*SCORES.values(), "Share caught", "Share cleared"], "percent") | {
        title: "%.2f" for title in COMPLEXITIES.values() if "CREP" in title
    }
    columns = {title: st.column_config.NumberColumn(format=form) for title, form in formats.items()}
    with section:
        judged_on = comparison.settings.design.judged_on
        st.caption(f"Select a row to read and pin it. Scores: {judged_on}. Complexities: training rows.")
        st.dataframe(
            frame, key=key, hide_index=True, column_config=columns, on_select=selected, selection_mode="single-row"
        )
        layout.download("Download as CSV", frame.rename_axis("id").reset_index(), "fronts.csv")
