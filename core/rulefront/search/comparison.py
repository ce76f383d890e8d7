"""The outcome of a comparison: every method's solutions, fronts and picks."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.task import REGRESSION
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.axes import Axes
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.fronts import DEFAULT_ALPHA, is_constant, pareto_front, pick, standing
from rulefront.metrics.limits import Limits
from rulefront.rules.ruleset import RuleSet
from rulefront.search.alternatives import Alternatives
from rulefront.search.amount_estimate import AmountEvidence, range_cautions
from rulefront.search.basis import Basis
from rulefront.search.context import Context
from rulefront.search.estimate import Contest, Estimate, Evidence, scores_disagree, tested
from rulefront.search.goals import goal_cautions
from rulefront.search.near_trees import near_trees
from rulefront.search.own_model import model_cautions
from rulefront.search.recommending import charges, contenders, favourite, reading_effort, shortest_twin
from rulefront.search.records import OWN_RULES, EnsembleRecord, Solution
from rulefront.search.settings import OWN_MODEL, Settings


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`failures` has the reason for each method that did not finish. `axes` default to the search's own.

    `context` has the rows; a comparison that is loaded only to be plotted goes without.

    >>> from rulefront import compare, read_table
    >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
    >>> result.pick("cart") in result.front("cart")
    True
    """

    settings: Settings
    solutions: Sequence[Solution]
    ensemble: EnsembleRecord | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    context: Context | None = None
    basis: Basis = field(default_factory=Basis)
    # On the methods that constraints left few sets or none.
    thinned: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.context is not None:
            object.__setattr__(self, "solutions", list(map(self.context.described, self.solutions)))

    @cached_property
    def recommended(self) -> Solution | None:
        """The one set to start from, if any was learned. In the paper preset it is the best pick."""
        axes = self.settings.axes
        if self.settings.paper:
            return next(iter(self.picks()), None)
        if not self._contenders:
            return None
        scores = np.array([axes.score_of(s) for s in self._contenders]) - charges(self._contenders, self.settings)
        best = self._contenders[int(scores.round(9).argmax())]
        return best if best is self._favourite else shortest_twin(best, self._contenders)

    @cached_property
    def nearest(self) -> Solution | None:
        """If no learned set is within the search's limits, the one that misses them least."""
        limits = self.settings.limits
        return None if limits is None or self._within_limits else self.nearest_to(limits)

    def nearest_to(self, limits: Limits) -> Solution | None:
        def distance(solution: Solution) -> tuple[float, float]:
            over = max(solution.train.rules / (limits.max_rules or np.inf) - 1, 0)
            missed = over + max(limits.shortfall(solution.validation), limits.shortfall(solution.train))
            return missed, -self.settings.axes.score_of(solution)

        return min((s for s in self.solutions if s.is_trial), key=distance, default=None)

    @cached_property
    def estimate(self) -> Estimate | None:
        """What to expect of the recommended set on new cases, corrected for its having been chosen."""
        return None if self.recommended is None else self.estimate_of(self.recommended)

    def estimate_of(self, solution: Solution) -> Estimate:
        """The same for any set. One that was chosen by hand is taken to be the best of those as easy to read."""
        settings = self.settings
        # The user's model has seen the validation rows, and the paper preset chooses in another way.
        own_with_file = settings.ensemble == OWN_MODEL and settings.design.given_test_rows
        if solution.method == OWN_RULES or (self.basis.fresh_test_rows and (settings.paper or own_with_file)):
            return tested(solution, settings.axes)
        return self._evidence(solution).estimate(self._contest(solution), self.typical(solution))

    def _contest(self, solution: Solution) -> Contest:
        best, score_of = self.recommended, self.settings.axes.score_of
        if self._favourite and solution.id == self._favourite.id:
            return Contest([solution], np.zeros(1))
        if best is not None and self.margin is not None:
            # The trees that an alternative was chosen among are not kept, so a lead within chance is taken as luck.
            is_near = solution.is_alternative and score_of(solution) - score_of(best) <= self.margin
            if solution.id == best.id or is_near:
                return Contest(self._contenders, charges(self._contenders, self.settings))
        easier = (s for s in self._contenders if reading_effort(s) <= reading_effort(solution) and s.id != solution.id)
        rivals = [*easier, solution]
        return Contest(rivals, np.zeros(len(rivals)))

    def _evidence(self, solution: Solution) -> Evidence:
        kind = AmountEvidence if self.settings.task == REGRESSION else Evidence
        return kind(solution, self.basis, self.settings.axes)

    def typical(self, solution: Solution) -> Metrics:
        """Its figures on the rows whose class shares new cases will have. For costs, a test file knows those best."""
        return solution.test if self.settings.costs and self.settings.design.given_test_rows else solution.validation

    @cached_property
    def margin(self) -> float | None:
        """How far another set's validation score may lie from the recommended set's by chance, as a share."""
        best = self.recommended
        return None if best is None else self._evidence(best).margin(self._learned)

    @cached_property
    def alike(self) -> list[Solution]:
        """The other learned sets whose validation score cannot be told from the recommended set's."""
        best, score_of = self.recommended, self.settings.axes.score_of
        if best is None or self.margin is None:
            return []
        return [s for s in self._learned if s is not best and abs(score_of(s) - score_of(best)) <= self.margin]

    @cached_property
    def passed_over(self) -> list[Solution]:
        """If the steady tree is recommended, the sets with a higher validation score and no more rules."""
        best, score_of = self.recommended, self.settings.axes.score_of
        if best is None or best is not self._favourite:
            return []
        return [s for s in self._learned if score_of(s) > score_of(best) and s.train.rules <= best.train.rules]

    def alternatives(self, solution: Solution | str | None = None, without: Sequence[str] = ()) -> list[Solution]:
        """Sets that cannot be told from this one, or else from the recommended one. Each has other columns.

        None uses a column in `without`. If the set itself does, the first is the best that can take its place,
        however far behind that is. `alternatives_to` tells more.

        >>> from rulefront import compare, read_table
        >>> result = compare(read_table("heart"), methods=["cart"], trials=3)
        >>> column = result.recommended.ruleset.columns[0]
        >>> column in result.alternatives(without=[column])[0].ruleset.columns
        False
        """
        chosen = solution or self.recommended or self.nearest
        return [] if chosen is None else self.alternatives_to(chosen, without).solutions

    def alternatives_to(self, solution: Solution | str, without: Sequence[str] = ()) -> Alternatives:
        """From all methods' sets, and from a search for trees in other columns. `solution` may be an id."""
        context, limits = self.rows_context, self.settings.limits
        if isinstance(solution, str) and solution not in self.by_id:
            raise InputError(unknown_name("solution", solution, self.by_id))
        chosen = self.by_id[solution] if isinstance(solution, str) else solution
        names = list(dict.fromkeys([without] if isinstance(without, str) else without))
        for name in names:
            if name not in context.table.kinds:
                raise InputError(unknown_name("column", name, context.table.kinds))
        # One that was pinned keeps the figures that it was pinned with.
        trees = [self.by_id.get(tree.id) or context.described(tree) for tree in near_trees(context, chosen, names)]
        candidates = [*self._learned, *(tree for tree in trees if limits is None or self._is_within(tree, limits))]
        margin = self._evidence(chosen).margin(self._learned)
        return Alternatives.among(candidates, chosen, names, margin, self.settings)

    @property
    def notices(self) -> list[str]:
        """What the user must know, about the table and about the result."""
        return [*self.basis.notices, *self.cautions]

    @property
    def cautions(self) -> list[str]:
        """The notices that come from the result."""
        best, estimate, axes = self.recommended, self.estimate, self.settings.axes
        cautions = [*model_cautions(self.ensemble, self.settings), *self.thinned]
        cautions += goal_cautions(self.settings, best, self.nearest, bool(self._within_limits))
        if best is None or estimate is None:
            return cautions
        if scores_disagree(best) and "validation" not in estimate.parts:
            before, after = (axes.plain.format(part.plain_score) for part in (best.validation, best.test))
            cautions.append(
                f"The recommended rules' {axes.plain.name} is {before} in validation, but {after} on the test rows. "
                "That is beyond chance: the test rows differ in kind, and the estimate rests on them alone."
            )
        worst, kindest = (estimate.high, estimate.low) if axes.lower_is_better else (estimate.low, estimate.high)
        if answer := axes.unbeaten_answer(kindest, self.typical(best)):
            cautions.append(
                f"The recommended rules are no better than {answer}, even at the best end of their interval."
            )
        elif answer := axes.unbeaten_answer(worst, self.typical(best)):
            cautions.append(f"The recommended rules may be no better than {answer}, given their interval.")
        if answer := axes.unbeaten_answer(axes.shown(best.test), best.test):
            figure = axes.format(axes.shown(best.test))
            cautions.append(f"On the test rows, the recommended rules ({figure}) are no better than {answer}.")
        return cautions + range_cautions(best.test)

    @cached_property
    def _favourite(self) -> Solution | None:
        return favourite(self._contenders, self.settings)

    @cached_property
    def _learned(self) -> list[Solution]:
        return [solution for solution in self._within_limits if not is_constant(solution)]

    @cached_property
    def _contenders(self) -> list[Solution]:
        return contenders(self._within_limits, self.settings)

    @cached_property
    def _within_limits(self) -> list[Solution]:
        limits = self.settings.limits
        return [s for s in self.solutions if s.is_trial and (limits is None or self._is_within(s, limits))]

    def _is_within(self, solution: Solution, limits: Limits) -> bool:
        if not limits.admit(solution.validation):
            return False
        if self.settings.design.folds:
            # Cross-validated rates are those of the folds' rules, so the set shown must pass too.
            return limits.admit(solution.train)
        # A few kind validation rows do not make up for missing the limits on the training rows.
        return limits != self.settings.goal or not limits.shortfall(solution.validation.pooled(solution.train))

    @cached_property
    def by_id(self) -> dict[str, Solution]:
        return {solution.id: solution for solution in self.solutions}

    @cached_property
    def by_method(self) -> dict[str, list[Solution]]:
        """The sets that are within the search's limits."""
        return {method: [s for s in self._within_limits if s.method == method] for method in self.settings.methods}

    def front(self, method: str, axes: Axes | None = None) -> list[Solution]:
        """The method's solutions that none of its others beats, simplest first."""
        return pareto_front(self._of(method), self._suited(axes))

    def pick(self, method: str, axes: Axes | None = None, alpha: float = DEFAULT_ALPHA) -> Solution | None:
        return pick(self._of(method), self._suited(axes), alpha)

    def picks(self, axes: Axes | None = None, alpha: float = DEFAULT_ALPHA) -> list[Solution]:
        """Each method's pick, the best by the alpha rule first."""
        axes = axes or self.settings.axes
        picks = (self.pick(method, axes, alpha) for method in self.settings.methods)
        return sorted((s for s in picks if s is not None), key=lambda s: standing(s, axes, alpha), reverse=True)

    @property
    def own(self) -> list[Solution]:
        """The sets that the user typed or edited."""
        return [solution for solution in self.solutions if solution.method == OWN_RULES]

    def narrowed(self, limits: Limits) -> "Comparison":
        """Only the solutions within the limits, so that fronts and picks are drawn from those."""
        kept = [s for s in self.solutions if s.method == OWN_RULES or self._is_within(s, limits)]
        return replace(self, solutions=kept)

    def with_rules(self, rules: RuleSet | str, name: str = "") -> "Comparison":
        """With the user's own rules added, measured on the same rows. They are last in `own`."""
        solution = self.rows_context.own_solution(rules, name)
        return replace(self, solutions=[*(s for s in self.solutions if s.id != solution.id), solution])

    @property
    def rows_context(self) -> Context:
        if self.context is None:
            raise InputError("This comparison was loaded without its table.")
        return self.context

    def best_picks(self, most: int = 3, axes: Axes | None = None, alpha: float = DEFAULT_ALPHA) -> list[Solution]:
        """The recommended set and the best picks, those that differ first: methods often agree on a short set.

        The recommendation knows no other axes or alpha than the usual, so with others there are only the picks.
        """
        usual = axes in (None, self.settings.axes) and alpha == DEFAULT_ALPHA
        best = (self.recommended if usual else None) or self.nearest
        picks = [*filter(None, [best]), *(s for s in self.picks(axes, alpha) if s is not best)]
        distinct: dict[frozenset, Solution] = {}
        for solution in picks:
            if len(distinct) == most:
                break
            rules = frozenset((frozenset(rule.premises), rule.label) for rule in solution.ruleset.rules)
            distinct.setdefault(rules, solution)
        return [*distinct.values(), *(s for s in picks if s not in distinct.values())][:most]

    def summary(self) -> pd.DataFrame:
        """One row for each method's pick. Scores are those of the search: see `Settings.axes`."""
        axes = self.settings.axes
        rows = {
            solution.method: {
                "validation": axes.shown(solution.validation),
                "test": axes.shown(solution.test) if axes.is_defined(solution.test) else None,
                **{name: getattr(solution.train, name) for name in axes.complexities},
            }
            for solution in self.picks()
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def data_of(self, solution: Solution) -> dict[str, Any]:
        return solution.to_data(self.settings.costs, self.settings.class_of_interest)

    def headline_data(self) -> dict[str, Any]:
        best, record = self.recommended, self.ensemble
        ensemble = None
        if record is not None:
            # The user's model is scored only on a test file, the one thing that it cannot have seen.
            tuned, fresh = record.kind != OWN_MODEL, self.settings.design.given_test_rows and self.basis.fresh_test_rows
            scores = {
                "validation": record.validation if tuned else None,
                "test": record.test if tuned or fresh else None,
            }
            ensemble = {"kind": record.kind, "params": record.params, **scores}
        return {
            "recommended": best and {"method": best.method, **self.data_of(best)},
            "nearest": self.nearest and {"method": self.nearest.method, **self.data_of(self.nearest)},
            "estimate": self.estimate and asdict(self.estimate),
            "alike": [solution.id for solution in self.alike],
            "notices": self.notices,
            "division": self.basis.division,
            "ensemble": ensemble,
        }

    def to_data(self) -> dict[str, Any]:
        """By method: its front and pick, and the reason if it failed."""
        data: dict[str, Any] = {}
        for method in self.settings.methods:
            chosen = self.pick(method)
            data[method] = {
                "front": [self.data_of(s) for s in self.front(method)],
                "pick": chosen and self.data_of(chosen),
            }
            if method in self.failures:
                data[method]["error"] = self.failures[method]
        return data

    def __repr__(self) -> str:
        return "\n".join([self.summary().round(3).to_string(), *self._lines()])

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in self._lines())
        picks = "".join(
            f"<details><summary>{s.method}</summary>{s.ruleset._repr_html_()}</details>" for s in self.picks()
        )
        return self.summary().round(3).to_html() + lines + picks

    def _lines(self) -> list[str]:
        lines = [f"{method} failed: {reason}" for method, reason in self.failures.items()]
        if self.recommended and self.estimate:
            score, low, high = map(self.settings.axes.format, astuple(self.estimate)[:3])
            lines.append(f"Recommended: {self.recommended.id}. Expect {score} on new cases ({low} to {high}).")
        return [*lines, *self.basis.warnings, *self.cautions]

    def _suited(self, axes: Axes | None) -> Axes:
        """A score of the other task is refused."""
        own = self.settings.axes
        if axes is None or axes.task == own.task:
            return axes or own
        return replace(own, score=axes.score, complexity=axes.complexity)

    def _of(self, method: str) -> list[Solution]:
        if method not in self.by_method:
            raise InputError(unknown_name("compared method", method, self.by_method))
        return self.by_method[method]
