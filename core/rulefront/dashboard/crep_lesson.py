"""CREP explained on a worked example, which the engine measures like any other rule set."""

import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.metrics.evaluation import Metrics, evaluate
from rulefront.reading.sheet import read_table
from rulefront.rules.ruleset import RuleSet
from rulefront.views.cards import example_html
from rulefront.views.wording import CREP_HELP

# Two published rule sets for the German credit table (Onishi et al. 2024).
_EXAMPLES = {
    "A decision list": """
        IF age > 19.5 AND checking_status = "no checking" AND other_payment_plans = "none" THEN "good"
        ELSE IF duration <= 26.5 AND checking_status != "<0" AND credit_amount <= 10841.5 THEN "good"
        ELSE "bad"
    """,
    "A tree": """
        IF checking_status = "no checking" THEN "good"
        IF checking_status != "no checking" AND duration <= 19 THEN "good"
        IF checking_status != "no checking" AND duration > 19 THEN "bad"
    """,
}


def show() -> None:
    st.markdown(
        "Counting rules can mislead. Both sets below have **three rules** for the same 1,000 loan applicants. "
        "But in a list, an applicant who reaches the third rule has also been checked against the first two; "
        "in a tree, each applicant needs one rule only. CREP charges each rule for the conditions read to get there, "
        "times the share of rows that it decides."
    )
    for column, (title, (ruleset, metrics)) in zip(st.columns(2, gap="medium"), _measured().items(), strict=True):
        with column, layout.panel(title, height="stretch"):
            st.subheader(title, anchor=False)
            st.html(example_html(ruleset, metrics))
    for column, title, text in zip(
        st.columns(3, gap="medium"), ("micro-CREP", "macro-CREP", "Balanced CREP"), CREP_HELP.values(), strict=True
    ):
        column.markdown(f"**{title}**  \n{text}")
    st.caption(
        "CREP stands for Complexity of Rules with Empirical Probability. It and the two examples are from Onishi, "
        "Nishimura, Fujimura and Hayashi, *Why Do Tree Ensemble Approximators Not Outperform the Recursive-Rule "
        "eXtraction Algorithm?* (2024). Balanced CREP is Rulefront's addition. A range counts as two conditions, "
        "and a set of values as one."
    )


@st.cache_resource(show_spinner=False)
def _measured() -> dict[str, tuple[RuleSet, Metrics]]:
    table = read_table("german")
    rulesets = {title: RuleSet.from_text(text) for title, text in _EXAMPLES.items()}
    return {title: (ruleset, evaluate(ruleset, table.X, table.y)) for title, ruleset in rulesets.items()}
