"""The Workshop's edits that need the training rows: what a new rule gives, and what is counted anew."""

from collections.abc import Sequence

from rulefront.analysis.rule_means import with_means
from rulefront.data.labels import Label
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.learners.regressors.ranges import with_ranges
from rulefront.rules import editing
from rulefront.rules.conditions import Condition
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.search.problem import Problem


class Drafting:
    """For classes. `index` is the position of the rule that is being edited."""

    has_means = False

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @property
    def choices(self) -> Sequence[Label]:
        """What a rule may give. Empty if that is any number."""
        return self.problem.training.classes

    def blank(self) -> RuleSet:
        return RuleSet("list", (Rule((), self.choices[int(self.problem.training.class_sizes.argmax())]),))

    def with_condition(self, ruleset: RuleSet, index: int, condition: Condition) -> RuleSet:
        return editing.with_condition(ruleset, index, condition, self._other(ruleset, index))

    def with_new_rule(self, ruleset: RuleSet, index: int, condition: Condition) -> RuleSet:
        return editing.with_new_rule(ruleset, condition, self._other(ruleset, index))

    def with_means(self, ruleset: RuleSet, indices: Sequence[int]) -> RuleSet:
        return ruleset

    def text(self, ruleset: RuleSet) -> str:
        return ruleset.to_text()

    def _other(self, ruleset: RuleSet, index: int) -> Label:
        return next(label for label in self.choices if label != ruleset.rules[index].label)


class AmountDrafting(Drafting):
    """A new rule starts at the mean of its rows. The amounts of the others change only when that is asked for."""

    has_means = True

    @property
    def choices(self) -> Sequence[Label]:
        return ()

    def blank(self) -> RuleSet:
        return self.with_means(RuleSet("list", (Rule((), 0.0),)).as_amounts(), [0])

    def with_condition(self, ruleset: RuleSet, index: int, condition: Condition) -> RuleSet:
        edited = super().with_condition(ruleset, index, condition)
        added = index + bool(ruleset.rules[index].premises)
        return self.with_means(edited, [added]) if len(edited) > len(ruleset) else edited

    def with_new_rule(self, ruleset: RuleSet, index: int, condition: Condition) -> RuleSet:
        return self.with_means(super().with_new_rule(ruleset, index, condition), [0])

    def with_means(self, ruleset: RuleSet, indices: Sequence[int]) -> RuleSet:
        return with_means(ruleset, indices, self.problem.learning)

    def text(self, ruleset: RuleSet) -> str:
        return with_ranges(ruleset, self.problem.learning).to_text()

    def _other(self, ruleset: RuleSet, index: int) -> Label:
        return ruleset.rules[index].label if ruleset.way.rules_compete else 0.0


_DRAFTING: dict[Task, type[Drafting]] = {CLASSIFICATION: Drafting, REGRESSION: AmountDrafting}


def drafting_for(problem: Problem) -> Drafting:
    return _DRAFTING[problem.settings.task](problem)
