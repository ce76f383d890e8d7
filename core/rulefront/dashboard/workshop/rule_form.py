"""Editing one rule at a time in a form, with suggested next conditions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from rulefront.analysis.suggestions import CRITERIA_FOR, suggestions
from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.shell.draft import TypedText
from rulefront.dashboard.workshop import means
from rulefront.data.labels import as_text
from rulefront.rules import editing
from rulefront.rules.conditions import COMPARE, Condition, OneOf, Premise, Threshold
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT, amount_of
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import number_text, premises_text
from rulefront.search.context import Context
from rulefront.search.records import Solution
from rulefront.service.drafting import drafting_for
from rulefront.views.words.workshop import WORKSHOP_WORDS

_MOST_SUGGESTIONS = 5


def show(draft: TypedText, context: Context, solution: Solution | None, broken: bool) -> None:
    if broken:
        return layout.notice("info", "The form needs rules that can be read. Correct the text, or undo.")
    form = _Form(draft, context, solution.ruleset if solution else drafting_for(context.problem).blank())
    if reason := form.ruleset.way.words.text_only:
        return layout.notice("info", reason)
    if draft.text.count("#") > form.ruleset.to_text().count("#"):
        st.caption("An edit in the form writes the text anew, without your comments. Undo brings them back.")
    form.rule_choice()
    with layout.panel("rule_form"):
        form.conditions()
        form.new_condition()
    means.for_all(draft, context, form.ruleset)
    if form.rule.premises or form.ruleset.way.rules_compete:
        form.suggested()


class _Form:
    def __init__(self, draft: TypedText, context: Context, ruleset: RuleSet) -> None:
        self.draft, self.ruleset, self.training = draft, ruleset, context.problem.training
        self.features = context.problem.dataset.features
        self.context, self.drafting = context, drafting_for(context.problem)
        self.index = draft.rule = min(draft.rule, len(ruleset) - 1)
        self.rule = ruleset.rules[self.index]

    def apply(self, edited: RuleSet, select: int | None = None) -> None:
        """The form stays on the rule that was edited, which goes first if a tree cannot hold the edit."""
        self.draft.write(self.drafting.text(edited))
        self.draft.rule = self._place_in(edited) if select is None else select

    def _place_in(self, edited: RuleSet) -> int:
        before, after = ([(rule.premises, rule.label) for rule in rules.rules] for rules in (self.ruleset, edited))
        others = before[: self.index] + before[self.index + 1 :]
        places = (
            place
            for place in (self.index, *range(len(after)))
            if after[:place] + after[place + 1 :][: len(others) - place] == others
        )
        return next(places, self.index)

    def field(self, name: str, edit: Callable[[Any], RuleSet | None]) -> dict[str, Any]:
        """Arguments for a widget whose new value edits the rules. If the edit gives None, the widget is reset."""
        key = f"{name}_{self.index}_{self.draft.edits}"
        return {"key": key, "on_change": lambda: self.apply(edit(st.session_state[key]) or self.ruleset)}

    def rule_choice(self) -> None:
        ruleset, index = self.ruleset, self.index
        labels = [f"{n + 1}. {ruleset.way.opening(n)}" for n in range(len(ruleset))]
        key = f"rule_{self.draft.edits}"
        st.selectbox(
            "Rule to edit",
            range(len(labels)),
            index,
            labels.__getitem__,
            key,
            on_change=lambda: setattr(self.draft, "rule", st.session_state[key]),
        )
        movable = range(len(ruleset) - ruleset.way.ends_in_else)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            self._outcome()
            for label, to in (("Up", index - 1), ("Down", index + 1)):
                st.button(
                    label,
                    icon=f":material/arrow_{label.lower()}ward:",
                    disabled=index not in movable or to not in movable,
                    on_click=lambda to=to: self.apply(editing.moved(ruleset, index, to), to),
                )
            st.button(
                "Remove rule",
                icon=":material/delete:",
                disabled=index not in movable,
                on_click=lambda: self.apply(editing.without_rule(ruleset, index), index),
            )
        if ruleset.kind == "tree":
            st.caption(
                "In a tree, the other side of a split follows your change. Edits that a tree cannot hold, such as "
                "removing a rule, turn it into a decision list."
            )

    def _outcome(self) -> None:
        ruleset, index, classes, sums = self.ruleset, self.index, self.drafting.choices, self.ruleset.sums
        if not classes:
            self._amount()
        elif sums is None:
            field = self.field("class", lambda label: editing.with_label(ruleset, index, label))
            st.selectbox("Its class", classes, classes.index(self.rule.label), as_text, **field)
        elif sums.per_point and sums.against is not None and not self.rule.premises:
            field = self.field("needed", lambda points: editing.with_points_needed(ruleset, points))
            st.number_input("Points needed", value=sums.points_needed(self.rule.weights[0]), step=1, **field)
        else:
            whole = bool(sums.per_point and self.rule.premises) and max(map(abs, self.rule.weights)) < 2**53
            for position, (label, weight) in enumerate(zip(sums.scored, self.rule.weights, strict=True)):
                st.number_input(
                    f"{'Points' if whole else 'Weight'} for {layout.literal(as_text(label))}",
                    value=int(weight) if whole else weight,
                    step=1 if whole else 0.1,
                    format="%d" if whole else "%g",
                    width=150,
                    **self.field(f"weight_{position}", partial(editing.with_weight, ruleset, index, position)),
                )

    def _amount(self) -> None:
        def changed(amount: float) -> RuleSet | None:
            return editing.with_label(self.ruleset, self.index, amount) if abs(amount) <= LARGEST_AMOUNT else None

        label = "Its amount" if self.ruleset.way.rules_compete else "It adds"
        st.number_input(label, value=amount_of(self.rule.label), step=1.0, format="%g", **self.field("amount", changed))
        means.for_one(self.draft, self.context, self.ruleset, self.index)

    def conditions(self) -> None:
        for position, premise in enumerate(self.rule.premises):
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
                self._premise(position, premise)
                st.button(
                    "",
                    key=f"remove_{position}",
                    icon=":material/close:",
                    help="Remove this condition",
                    disabled=len(self.rule.premises) == 1,
                    on_click=lambda position=position: self.apply(
                        editing.without_premise(self.ruleset, self.index, position)
                    ),
                )

    def _premise(self, position: int, premise: Premise) -> None:
        def changed(**changes: Any) -> RuleSet:
            return editing.with_premise(self.ruleset, self.index, position, replace(premise, **changes))

        if not isinstance(premise, Threshold | OneOf):
            with st.container():
                return layout.say(premises_text((premise,)))
        name = layout.literal(premise.column) + " (supporting)" * (position >= len(self.rule.own_premises))
        if isinstance(premise, Threshold):
            signs = list(COMPARE)
            st.selectbox(
                name,
                signs,
                signs.index(premise.op),
                width=210,
                **self.field(f"sign_{position}", lambda op: changed(op=op)),
            )
            st.number_input(
                "Threshold",
                value=premise.value,
                step=1.0,
                format="%g",
                label_visibility="collapsed",
                **self.field(f"value_{position}", lambda value: changed(value=float(value))),
            )
            if premise.codes:
                st.multiselect(
                    "or code",
                    sorted(premise.codes),
                    sorted(premise.or_codes),
                    number_text,
                    select_all=False,
                    placeholder="None",
                    **self.field(f"codes_{position}", lambda chosen: changed(or_codes=frozenset(chosen))),
                )
        else:
            st.selectbox(
                name,
                (False, True),
                int(premise.negated),
                ("is one of", "is none of").__getitem__,
                width=210,
                **self.field(f"sign_{position}", lambda negated: changed(negated=negated)),
            )
            known = self.features.column(premise.column)[0].values or map(number_text, premise.codes)
            values = sorted({*known, *premise.values})
            st.multiselect(
                "Values",
                values,
                sorted(premise.values),
                label_visibility="collapsed",
                select_all=False,
                **self.field(f"value_{position}", lambda chosen: changed(values=frozenset(chosen)) if chosen else None),
            )
        if premise.column in self.features.with_gaps or premise.or_missing:
            st.checkbox(
                "or missing", premise.or_missing, **self.field(f"gap_{position}", lambda on: changed(or_missing=on))
            )

    def new_condition(self) -> None:
        """A condition starts at the column's median or commonest value, to be adjusted in its own fields."""
        names = [
            c.name
            for c, cells in zip(self.training.features.columns, self.training.features.codes_apart.matrix, strict=False)
            if not np.isnan(cells).all()
        ]

        def typical(name: str) -> Condition:
            column, cells = self.training.features.codes_apart.column(name)
            known = cells[~np.isnan(cells)]
            if column.values is None:
                return Threshold(name, "<=", float(np.quantile(known, 0.5, method="lower")))
            return OneOf(name, frozenset([column.values[np.bincount(known.astype(int)).argmax()]]))

        def new_rule() -> None:
            self.apply(self.drafting.with_new_rule(self.ruleset, self.index, typical(st.session_state[key])), select=0)

        left, right = st.columns(2)
        if self.rule.premises:
            left.selectbox(
                "Add a condition on",
                names,
                None,
                placeholder="Choose a column",
                **self.field("add", lambda name: self.drafting.with_condition(self.ruleset, self.index, typical(name))),
            )
        key = f"new_rule_{self.draft.edits}"
        (right if self.rule.premises else left).selectbox(
            "Add a first rule on", names, None, key=key, placeholder="Choose a column", on_change=new_rule
        )

    def suggested(self) -> None:
        label = "Suggested next conditions, by"
        criteria, words = CRITERIA_FOR[self.ruleset.task], WORKSHOP_WORDS[self.ruleset.task]
        criterion = "gain"
        if len(criteria) > 1:
            criterion = state.looks().one(st.segmented_control, "criterion", label, criteria, criterion)
        else:
            st.markdown("**Suggested next conditions**")
        found = suggestions(self.ruleset, self.index + 1, self.training, self.training.strata.class_means, criterion)
        for place, suggestion in enumerate(found[:_MOST_SUGGESTIONS]):
            text, button = st.columns([6, 1], vertical_alignment="center")
            with text:
                score = f"{criteria[criterion]} {suggestion.score:.3g} · " * (len(criteria) > 1)
                layout.titled(premises_text((suggestion.condition,)), score + suggestion.summary)
            button.button(
                "Add",
                key=f"suggestion_{place}",
                on_click=lambda s=suggestion: self.apply(s.applied_to(self.ruleset, self.index)),
            )
        st.caption(
            f"On the training rows that this rule {self.ruleset.way.words.selects}{words.weighed}."
            if found
            else f"There is nothing to suggest: {words.nothing_to_suggest}."
        )
