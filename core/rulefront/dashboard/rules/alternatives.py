"""The Alternatives tab: the sets that are just as good as a chosen one, by the columns that they use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from rulefront.analysis.alternatives import Disagreement, column_roles, disagreement
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import pinning
from rulefront.dashboard.widgets.row_tables import MOST_ROWS_SHOWN, with_columns_first
from rulefront.data.labels import as_text
from rulefront.data.wording import counted
from rulefront.runs.store import Run, Store
from rulefront.search.alternatives import Alternatives
from rulefront.search.comparison import Comparison
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.alternatives import keep_alternative
from rulefront.service.pins import with_pin
from rulefront.views.alternatives import disagreement_line, heading_html, role_lines, row_html, summary
from rulefront.views.cards import card, cards_html
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.presenting import expectation
from rulefront.views.wording import pin_names

TITLE = "Alternatives"
_BUTTON_WIDTH = 96
# Room to bring the tabs to the top of the window before the answer has come.
_STYLE = """<style>
[data-testid="stTabs"]:has(.st-key-alternatives) { min-height: 100vh; scroll-margin-top: 4.5rem; }
.st-key-panel_alternatives > * + *:has(.rf-alternative) { border-top: 1px solid var(--rf-line); padding-top: .5rem; }
</style>"""
# The tabs are below the cards.
_SCROLL = "document.querySelector('.st-key-alternatives').closest('[data-testid=stTabs]').scrollIntoView();"


def link(solution: Solution) -> None:
    """From another page. The set is pinned, so that it stands above its alternatives."""
    if st.button("See the alternatives", icon=":material/swap_horiz:", on_click=pinning.pin, args=(solution.id,)):
        looks = state.looks()
        looks.set("details", TITLE)
        looks.set("alternatives_to", solution.id)
        st.session_state["to_alternatives"] = True
        layout.go_to("rules")


def show(run: Run, pins: Sequence[Solution], _part: str) -> None:
    if run.active:
        return layout.notice("info", "Alternatives are looked for once the run has ended.")
    comparison, context = loading.comparison_of(run), loading.context_of(run)
    with st.container(horizontal=True, vertical_alignment="bottom", key="alternatives"):
        chosen = _chosen(comparison, pins)
        # The set's own columns are those that one would ask about.
        names = dict.fromkeys([*chosen.ruleset.columns, *context.problem.dataset.features.positions])
        without = state.looks().several(
            st.multiselect,
            "without",
            "Without this column",
            {name: name for name in names},
            placeholder="Any column may be used",
        )
    st.html(_STYLE)
    if st.session_state.pop("to_alternatives", False):
        layout.run_in_browser(_SCROLL)
    trials = sum(solution.is_trial for solution in comparison.solutions)
    found, rows = _found(run.id, trials, chosen.id, tuple(sorted(without)), comparison, context)
    for line in summary(found, run.settings):
        layout.say(line)
    if not found.solutions:
        return None
    layout.notice("info", *role_lines(column_roles(found)))
    _listing(run, comparison, found, rows, pins)
    st.caption(
        "They come from all methods, and from a short search for trees in other columns. All were judged on the same "
        "rows, and none on the test rows. Those that read as easily as this set come first."
    )
    st.markdown("##### Where they disagree")
    layout.say(disagreement_line(rows))
    return _contested(context, found, rows) if len(rows.contested) else None


def _chosen(comparison: Comparison, pins: Sequence[Solution]) -> Solution:
    best = comparison.recommended
    names = {solution.id: name for solution, name in zip(pins, pin_names(pins), strict=True)}
    if best is not None:
        names[best.id] = f"{names[best.id]} (recommended)" if best.id in names else "The recommended set"
    titles = {key: f"{name}, {counted(comparison.by_id[key].train.rules, 'rule')}" for key, name in names.items()}
    usual = (best or pins[0]).id
    return comparison.by_id[state.looks().one(st.selectbox, "alternatives_to", "Alternatives to", titles, usual)]


@st.cache_resource(max_entries=32, show_spinner="Looking for sets that are just as good...")
def _found(
    run_id: str, trials: int, chosen: str, without: tuple[str, ...], _comparison: Comparison, _context: Context
) -> tuple[Alternatives, Disagreement]:
    found = replace(_comparison, context=_context).alternatives_to(chosen, without)
    return found, disagreement(found.chosen.ruleset, [each.ruleset for each in found.solutions], _context.problem)


def _listing(
    run: Run, comparison: Comparison, found: Alternatives, rows: Disagreement, pins: Sequence[Solution]
) -> None:
    axes, chosen = run.settings.axes, found.chosen
    letters = {solution.id: letter for solution, letter in zip(pins, PIN_LETTERS, strict=False)}
    groups = {group[0].id: group for group in found.groups}
    with layout.panel("alternatives", gap="xsmall"):
        with _line():
            st.html(heading_html(run.settings))
            st.space(2 * _BUTTON_WIDTH + 8)
        for solution, share in zip([chosen, *found.solutions], [None, *rows.shares], strict=True):
            group = groups.get(solution.id, [solution])
            with _line():
                st.html(row_html(solution, chosen, share, len(group) - 1, axes))
                if st.button("Read", key=f"read_{solution.id}", width=_BUTTON_WIDTH):
                    _read(run, group, chosen, letters)
                _pin_button(run, solution, chosen, letters, "list")
            if solution.id in letters and share is not None:
                layout.notice("info", f"Pinned as {letters[solution.id]}. {expectation(comparison, solution)}")


def _line() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)


@st.dialog("The rules", width="medium")
def _read(run: Run, group: Sequence[Solution], chosen: Solution, letters: dict[str, str]) -> None:
    for solution in group:
        if _pin_button(run, solution, chosen, letters, "read"):
            st.rerun()
        st.html(cards_html([card(solution)], run.settings))


def _pin_button(run: Run, solution: Solution, chosen: Solution, letters: dict[str, str], place: str) -> bool:
    locked = solution.is_alternative and not run.editable and solution.id not in loading.comparison_of(run).by_id
    return st.button(
        f"Pinned {letters[solution.id]}" if solution.id in letters else "Pin",
        key=f"pin_{place}_{solution.id}",
        icon=None if solution.id in letters else ":material/keep:",
        disabled=locked or solution.id in letters,
        help="Only the run's owner can add a set to it." if locked else None,
        width=_BUTTON_WIDTH,
        on_click=_pin,
        args=(run, solution, chosen),
    )


def _pin(run: Run, solution: Solution, chosen: Solution) -> None:
    store = Store()
    with layout.errors_shown():
        if run.editable:
            keep_alternative(store, run, solution)
        comparison = loading.comparison_of(store.run(run.id))
        pinning.set_pins(with_pin(comparison, state.view().pins or [], solution.id, chosen.id))


def _as_shown(answers: np.ndarray) -> np.ndarray:
    """Labels as text, and amounts as numbers, by which the table can be sorted."""
    return np.array(list(map(as_text, answers))) if answers.dtype == object else answers


def _contested(context: Context, found: Alternatives, rows: Disagreement) -> None:
    table = context.table
    tested = [name for solution in (found.chosen, *found.solutions) for name in solution.ruleset.columns]
    own = table.frame.iloc[rows.contested][list(dict.fromkeys([table.target, *tested, *table.frame]))]
    added = {
        "row": rows.contested + 1,
        "this set says": _as_shown(rows.own_answers),
        f"others that differ, of {len(found.solutions)}": rows.dissent,
        "most of those say": _as_shown(rows.other_answers),
    }
    frame = with_columns_first(own, added)
    st.dataframe(frame.head(MOST_ROWS_SHOWN), hide_index=True, height=min(320, 38 + 35 * len(frame)), placeholder="")
    layout.download(f"Download {counted(len(frame), 'row')}", frame, "contested-rows.csv")
