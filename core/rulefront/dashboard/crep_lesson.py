"""CREP explained on the user's own sets, and on examples that the engine measures like any other rule set."""

import streamlit as st

from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.widgets import pinning
from rulefront.data.wording import counted
from rulefront.metrics.evaluation import evaluate
from rulefront.reading.sheet import read_table
from rulefront.rules.ruleset import RuleSet
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.crep_lesson import KINDS, Kind, kind_of
from rulefront.views.crep_sums import sums_html
from rulefront.views.wording import CREP_HELP, method_title, pin_names


def show() -> None:
    own = _own_sets()
    if own:
        _own_set(own)
    _list_and_tree()
    st.subheader("Every kind of set", anchor=False)
    with state.looks().tabs("kind", {kind.name: kind for kind in KINDS}) as kind:
        _kind(kind, own)
    for column, title, text in zip(
        st.columns(3, gap="medium"), ("micro-CREP", "macro-CREP", "Balanced CREP"), CREP_HELP.values(), strict=True
    ):
        column.markdown(f"**{title}**  \n{text}")
    st.caption(
        "CREP stands for Complexity of Rules with Empirical Probability. It and the examples of a list and a tree are "
        "from Onishi, Nishimura, Fujimura and Hayashi, *Why Do Tree Ensemble Approximators Not Outperform the "
        "Recursive-Rule eXtraction Algorithm?* (2024). Balanced CREP is Rulefront's addition. A range counts as two "
        "conditions, and a set of values as one."
    )


def _own_sets() -> dict[str, Solution]:
    """The open run's sets by their names: the pinned ones, and then a pick of each further kind."""
    run = loading.current_run()
    comparison = run and loading.comparison_of(run)
    if not run or not comparison or not comparison.solutions:
        return {}
    pins = pinning.pinned(run, comparison)
    sets = dict(zip(pin_names(pins), pins, strict=True))
    for solution in (*comparison.best_picks(1), *comparison.picks()):
        if kind_of(solution.ruleset) not in [kind_of(each.ruleset) for each in sets.values()]:
            sets[f"{method_title(solution.method)}'s pick"] = solution
    return sets


def _own_set(own: dict[str, Solution]) -> None:
    st.subheader("Your own set, worked out", anchor=False)
    by_id = {solution.id: solution for solution in own.values()}
    titles = {s.id: f"{name}: {s.ruleset.title}, {counted(s.train.rules, 'rule')}" for name, s in own.items()}
    solution = by_id[state.looks().one(st.selectbox, "taught", "Rule set", titles, next(iter(titles)), width=420)]
    with layout.panel("own_sum"):
        layout.say(f"{kind_of(solution.ruleset).lesson} The rows are your training rows.")
        st.html(sums_html(solution))


def _list_and_tree() -> None:
    st.subheader("Why not just count the rules?", anchor=False)
    st.markdown(
        "Both sets below have **three rules** for the same 1,000 loan applicants. "
        "But in a list, an applicant who reaches the third rule has also been checked against the first two; "
        "in a tree, each applicant needs one rule only. CREP adds up the conditions read for every row, "
        "and divides by the rows."
    )
    for column, kind in zip(st.columns(2, gap="medium"), KINDS, strict=False):
        with column, layout.panel(kind.name, height="stretch"):
            st.markdown(f"##### {kind.name}")
            st.html(sums_html(_measured(kind.example)))


def _kind(kind: Kind, own: dict[str, Solution]) -> None:
    name = next((name for name, solution in own.items() if kind_of(solution.ruleset) is kind), None)
    source = f"Here is your set, {name}." if name else "Here is an example, on the 1,000 loan applicants."
    with layout.panel("kind"):
        layout.say(f"{kind.lesson} {source}")
        st.html(sums_html(own[name] if name else _measured(kind.example)))


@st.cache_resource(show_spinner=False)
def _measured(text: str) -> Solution:
    table, ruleset = read_table("german"), RuleSet.from_text(text)
    metrics = evaluate(ruleset, table.X, table.y)
    return Solution("example", OWN_RULES, {}, ruleset.to_json(), metrics, metrics, metrics, len(ruleset), ())
