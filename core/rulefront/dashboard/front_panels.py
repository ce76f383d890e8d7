"""The clickable fronts, the preview beside them, and the same choice as a table."""

from collections.abc import Sequence

import streamlit as st

from rulefront.analysis.scope import why_not
from rulefront.dashboard.rules import alternatives
from rulefront.dashboard.shell import fields, layout, state
from rulefront.dashboard.shell.lens import ALPHAS, SHARES, Lens, clear_filters, score_titles
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.widgets.row_tables import class_of_interest
from rulefront.metrics.fronts import DEFAULT_ALPHA
from rulefront.runs.store import Run
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.views.cards import card, cards_html
from rulefront.views.frames import number_formats, solutions_frame
from rulefront.views.front_plot import front_figure, point_facts, spot
from rulefront.views.headline import cautions, headline
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import CREP_HELP, chosen_goal, method_title
from rulefront.views.words.results import RESULT_WORDS

_HOW_CHOSEN = (
    "The recommended set weighs its score against the conditions that a reader checks. It need not lie on a front, "
    "since a small lead there is mostly luck. The expected figure allows for that luck too."
)


def recommendation(comparison: Comparison) -> None:
    """`comparison` holds only the solutions that pass the filters."""
    if (best := comparison.recommended) is not None:
        first, *others = headline(comparison)
        with layout.panel("recommended", horizontal=True, vertical_alignment="center"):
            with st.container():
                layout.titled(f"{first} {others[0]}", " ".join(others[1:]))
            layout.link("rules", "Read it", on_click=pinning.pin, args=(best.id,), help=_HOW_CHOSEN)
            alternatives.link(best)
    layout.notice("warning", *cautions(comparison), *comparison.basis.warnings)


def controls(run: Run, chosen: Lens) -> None:
    looks, whole, complexity = state.looks(), chosen.whole, chosen.axes.complexity
    words, complexities = RESULT_WORDS[chosen.axes.task], chosen.axes.complexities
    of_a_class = not why_not("class of interest", chosen.axes.task)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        looks.one(
            st.selectbox,
            "score",
            "Score",
            score_titles(whole),
            run.settings.axes.score,
            width=220,
            help=words.score_help,
        )
        help = f"micro-CREP: {CREP_HELP['micro_crep']} The CREP page has an example."
        looks.one(st.selectbox, "against", "Against", complexities, run.settings.complexity, width=180, help=help)
        looks.one(
            st.select_slider,
            "alpha",
            "Automatic pick: simpler ↔ more accurate",
            {alpha: f"alpha {alpha:g}" for alpha in ALPHAS},
            DEFAULT_ALPHA,
            width=340,
            help=words.alpha_help,
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            looks.several(st.pills, "hidden", "Hide methods", {m: method_title(m) for m in run.settings.methods})
            step = 0.25 if "crep" in complexity else 1.0
            label = f"{complexities[complexity]}, at most"
            with st.container(horizontal=True):
                looks.number(f"most_{complexity}", label, None, step=step, placeholder="No limit", width=200)
                if of_a_class:
                    class_of_interest(run, whole.solutions[0].train, "filtered_class")
            if of_a_class:
                for column, (name, (label, usual)) in zip(st.columns(len(SHARES)), SHARES.items(), strict=True):
                    with column:
                        looks.percentage(name, label, 0, 100, usual, step=1)
    tell_of_filters(chosen)


def tell_of_filters(chosen: Lens) -> None:
    """A link may bring filters along, so they are spelled out wherever they have a say."""
    # Always drawn, so that what is below keeps its place.
    with st.container(horizontal=True, vertical_alignment="center", key="occasional_filters"):
        if chosen.filters:
            passed, every = len(chosen.comparison.solutions), len(chosen.whole.solutions)
            layout.notice("info", f"The filters let {passed} of {every} rule sets through. {chosen.filters}")
            st.button("Clear the filters", on_click=clear_filters)


def plot(chosen: Lens, pins: Sequence[Solution]) -> None:
    def clicked() -> None:
        for point in st.session_state["front"]["selection"]["points"][-1:]:
            pinning.pin(point["customdata"][0])

    comparison = chosen.comparison
    figure = front_figure(
        comparison, chosen.axes, methods=chosen.methods, picks=chosen.picks, pins=pins, limit=chosen.limit, height=470
    )
    # A click is an event: naming the preview changes the figure, which empties its selection for the next click.
    figure.update_layout(meta=state.view().looks.get("reading"))
    with layout.panel("front", gap="xsmall"):
        layout.chart(figure, "front", on_select=clicked, selection_mode="points")
        st.caption(
            "The star marks the recommended set, and scores in the shaded band are too near its own to be told from "
            "it. Rings mark each method's pick, letters your pins, and faint points the trials that were beaten. Test "
            "scores are shown only for pinned sets: choosing by them would make them too hopeful."
        )
        layout.say(" ".join(_terms(comparison)))


def _terms(comparison: Comparison) -> list[str]:
    """What the sets were asked to do, and on which rows."""
    settings = comparison.settings
    kept = settings.constraints.sentences(settings.class_of_interest)
    typed = ["Your own sets are not held to that: their cards say if they break it."] * bool(kept and comparison.own)
    return [*chosen_goal(settings), *kept, *typed, comparison.basis.division]


def preview(chosen: Lens, pins: Sequence[Solution]) -> None:
    looks, axes, comparison = state.looks(), chosen.axes, chosen.whole
    solution = comparison.by_id.get(looks.texts.get("reading", "")) or next(
        iter(chosen.best_picks), comparison.solutions[0]
    )
    here = spot(solution, axes)
    same_spot = [s for s in comparison.solutions if spot(s, axes) == here]
    fronts = [s for method in chosen.methods for s in chosen.comparison.front(method, axes)]
    options = {s.id: s for s in (*same_spot, *filter(None, [chosen.comparison.recommended]), *fronts, *comparison.own)}
    labels = {
        s.id: f"{number}. {s.params.get('name') or method_title(s.method)}: {point_facts(s, axes)}"
        for number, s in enumerate(options.values(), start=1)
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Rule set to read",
            list(options),
            list(options).index(solution.id),
            labels.__getitem__,
            label_visibility="collapsed",
            **fields.watch("preview", solution.id, lambda picked: looks.set("reading", picked), labels),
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
    st.html(
        cards_html([card(solution, letter=letter)], comparison.settings, chosen.comparison, brief=True, chosen=axes)
    )


def table(chosen: Lens) -> None:
    comparison = chosen.comparison
    section = st.expander("All rule sets as a table", key="all_sets", on_change="rerun")
    if not section.open:
        return
    frame = solutions_frame(comparison, chosen.axes, chosen.picks)
    key = f"sets_{chosen.axes}_{len(frame)}"

    def selected() -> None:
        for row in st.session_state[key]["selection"]["rows"]:
            pinning.pin(frame.index[row])

    formats = number_formats(frame, chosen.axes)
    columns = {title: st.column_config.NumberColumn(format=form) for title, form in formats.items()}
    with section:
        judged_on = comparison.settings.design.judged_on
        st.caption(f"Select a row to read and pin it. Scores: {judged_on}. Complexities: training rows.")
        st.dataframe(
            frame, key=key, hide_index=True, column_config=columns, on_select=selected, selection_mode="single-row"
        )
        layout.download("Download as CSV", frame.rename_axis("id").reset_index(), "fronts.csv")
