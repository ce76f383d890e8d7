"""Which rules share rows, and which one decides."""

from collections.abc import Sequence

import streamlit as st

from rulefront.analysis.overlap import MOST_RULES_COMPARED, overlap
from rulefront.dashboard.shell import layout, loading
from rulefront.dashboard.widgets.row_tables import one_of
from rulefront.data.wording import counted
from rulefront.runs.store import Run
from rulefront.search.records import Solution
from rulefront.views.overlap import MOST_PAIRS_LISTED, overlap_figure, pairs_html
from rulefront.views.wording import PART_TITLES
from rulefront.views.words.results import RESULT_WORDS


def show(run: Run, pins: Sequence[Solution], part: str) -> None:
    # Trees come last, as their rules seldom overlap.
    solution = one_of(pins, pins, "overlap", first=min(pins, key=lambda pin: pin.ruleset.kind == "tree"))
    ruleset, found = solution.ruleset, overlap(solution.ruleset, loading.context_of(run).problem.parts[part])
    rows = counted(found.rows, f"{PART_TITLES[part].lower()} row")
    if not found.pairs:
        return layout.notice("info", f"No two of these rules match the same one of the {rows}.")
    layout.say(f"{found.several:,} of the {rows} match two rules or more. {ruleset.way.reading_line}")
    grid, table = st.columns([2, 3], gap="medium")
    with grid, layout.panel("overlap"):
        layout.chart(overlap_figure(found, ruleset), "overlap")
    table.html(pairs_html(found, ruleset, solution.train))
    remarks = {
        RESULT_WORDS[ruleset.task].overlap_note: True,
        f"The table has {MOST_PAIRS_LISTED} of {len(found.pairs):,} pairs.": len(found.pairs) > MOST_PAIRS_LISTED,
        f"The {MOST_RULES_COMPARED} widest rules are compared.": len(found.matched) == MOST_RULES_COMPARED,
    }
    st.caption(" ".join(remark for remark, applies in remarks.items() if applies))
