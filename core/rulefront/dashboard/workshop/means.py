"""The buttons that give edited rules the amounts that their rows call for."""

from contextlib import suppress

import streamlit as st

from rulefront.dashboard.shell import fields
from rulefront.dashboard.shell.draft import TypedText
from rulefront.errors import InputError
from rulefront.rules.amount_text import amount_text
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet
from rulefront.search.context import Context
from rulefront.service.drafting import drafting_for


def for_one(draft: TypedText, context: Context, ruleset: RuleSet, index: int) -> None:
    amount = amount_text(amount_of(drafting_for(context.problem).with_means(ruleset, [index]).rules[index].label))
    if ruleset.way.rules_compete:
        label, help = f"Use its mean, {amount}", "The rounded mean of the training rows that this rule decides."
    else:
        label, help = f"Fit it: {amount}", "What leaves the least error on its training rows, given the other rules."
    st.button(label, "one_mean", help, _fit, (draft, context, False))


def for_all(draft: TypedText, context: Context, ruleset: RuleSet | None) -> None:
    """Never disabled: the click is often what submits the rules."""
    if drafting_for(context.problem).has_means:
        label = "Give each rule its mean" if ruleset is None or ruleset.way.rules_compete else "Fit all the amounts"
        help = "The amounts that leave the least error on the training rows, rounded. Undo brings yours back."
        st.button(label, "all_means", help, _fit, (draft, context, True), icon=":material/functions:")


def _fit(draft: TypedText, context: Context, every_rule: bool) -> None:
    """It goes by the text as it is now, which may have been changed since the button was drawn."""
    fields.take_changes()
    drafting = drafting_for(context.problem)
    # The page says what is wrong with the text.
    with suppress(InputError):
        ruleset = context.own_solution(draft.text).ruleset if draft.text.strip() else drafting.blank()
        indices = range(len(ruleset)) if every_rule else [min(draft.rule, len(ruleset) - 1)]
        draft.write(drafting.text(drafting.with_means(ruleset, indices)))
