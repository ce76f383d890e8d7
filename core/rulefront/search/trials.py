"""The second stage: one method's trials, for validation score up and complexity down."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rulefront.ensembles.forest import Forest
from rulefront.learners.base import RuleLearner
from rulefront.learners.class_order import in_own_order
from rulefront.learners.codes import with_codes_apart
from rulefront.learners.declaration import Choice, Space
from rulefront.learners.finishing import Finished
from rulefront.learners.registry import class_for, learner_class
from rulefront.learners.training import Training
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.fronts import is_constant
from rulefront.metrics.judged import judge
from rulefront.metrics.scores import r2
from rulefront.rules.ruleset import RuleSet
from rulefront.search.basis import unpacked, unpacked_amounts
from rulefront.search.by_task import PARTS_FOR
from rulefront.search.constraining import fitted, keeps, learning_rows, with_first
from rulefront.search.ensemble import Ensemble, rows_to_tune_on, study_fallback
from rulefront.search.judging import cross_validated
from rulefront.search.problem import Problem
from rulefront.search.records import Progress, Solution, params_key, solution_id
from rulefront.search.sampling import Sampler
from rulefront.search.settings import Settings
from rulefront.search.steering import aimed_space, steered

# Told to Optuna for a set that gives every row one class, which would otherwise look ideally simple.
_USELESS_COMPLEXITY = 1e6
# Told to it for a set that breaks a constraint.
_WORST_OBJECTIVES = (-1e12, -np.log2(_USELESS_COMPLEXITY))


def ensemble_for(method: str, problem: Problem, tuned: Ensemble | None) -> Ensemble | None:
    """The ensemble that a method explains or, if it needs none, the one that its fidelity is measured against."""
    own = learner_class(method).method.base == "ensemble" and not problem.settings.needs_tuned_ensemble(method)
    return study_fallback(problem) if own else tuned


def forest_to_explain(ensemble: Ensemble) -> Forest:
    """The study's RuleCOSI+ read the leaves of its fallback ensemble before shrinkage."""
    if ensemble.record.kind != "gradient_boosting":
        return ensemble.forest
    return replace(ensemble.forest, value=ensemble.forest.value / ensemble.record.params["learning_rate"])


def configured(method: str, settings: Settings, params: Mapping[str, Any]) -> Any:
    """For `fit_prepared`, which takes the class weights and the seed from the rows."""
    is_pass = method == "frontier" and "without" in params
    kind = PARTS_FOR[settings.task].near_best if is_pass else class_for(settings.task, method)
    return kind(**{"simplify": settings.simplify, **params})


class MethodSearch:
    """Iterating runs the trials. `known` has earlier trials' solutions by `params_key`; those are not refitted."""

    def __init__(
        self, problem: Problem, method: str, tuned: Ensemble | None, known: Mapping[str, Solution] | None = None
    ) -> None:
        self._problem = problem
        self._settings = problem.settings
        self._method = class_for(problem.settings.task, method).method
        self._ensemble = ensemble_for(method, problem, tuned)
        self._by_params = dict(known or {})
        self._by_id = {solution.id: solution for solution in self._by_params.values()}
        if self._ensemble is not None and self._method.base == "ensemble":
            problem.learning.attach(forest_to_explain(self._ensemble))
            for (training, _), refit in zip(problem.folds, self._ensemble.on_folds(problem), strict=True):
                training.attach(forest_to_explain(refit))

    def __iter__(self) -> Iterator[Progress]:
        settings, method = self._settings, self._method
        fixed = dict(settings.params.get(method.name, {}))
        trials = max(settings.trials - settings.base_trials, 1) if settings.paper and method.base else settings.trials
        done = 0
        if base_space := _without(method.base_space, fixed):
            sampler = Sampler(base_space, settings.base_trials, settings.seed, objectives=1)
            problem, scored = self._problem, []
            tuning = problem.prepared(problem.partition.tuning) if settings.paper else rows_to_tune_on(problem)
            for done, (point, tell) in enumerate(sampler, start=1):
                scored.append((self._learner(fixed | point).base_score(_as_seen(tuning)), point))
                tell([scored[-1][0]])
                yield Progress(done, sampler.total + trials)
            fixed |= max(scored, key=lambda entry: entry[0])[1]
        space = (method.paper_space if settings.paper else None) or method.space
        space = _without(aimed_space(space, method.name, self._problem), fixed)
        held = {
            name: each.options[0] for name, each in space.items() if isinstance(each, Choice) and len(each.options) == 1
        }
        points = self._learner(fixed | held).sweep(_as_seen(self._problem.learning), trials, settings.complexity)
        sampler = Sampler(space, trials, settings.seed, objectives=2, points=points)
        total = done + sampler.total
        for step, (point, tell) in enumerate(sampler, start=done + 1):
            params = fixed | point
            key = params_key(params)
            if key in self._by_params:
                yield Progress(step, total)
            elif solution := self.solve(params):
                self._by_params[key] = solution
                yield Progress(step, total, params, solution)
            else:
                yield Progress(step, total)
            tell(self._objectives(self._by_params[key]) if key in self._by_params else _WORST_OBJECTIVES)

    def _learner(self, params: Mapping[str, Any]) -> RuleLearner:
        return configured(self._method.name, self._settings, params)

    def _objectives(self, solution: Solution) -> list[float]:
        axes = self._settings.axes
        limits = self._settings.limits
        useless = is_constant(solution) and not self._settings.paper
        # Doublings, as the alpha rule counts them: on a plain scale the longest sets would decide the search.
        complexity = np.log2(1 + (_USELESS_COMPLEXITY if useless else axes.complexity_of(solution)))
        missed = limits and not limits.admit(solution.validation)
        return [0.0 if missed else axes.score_of(solution), -float(complexity)]

    def solve(self, params: dict[str, Any]) -> Solution | None:
        """None if the set breaks a constraint."""
        problem, learner = self._problem, self._learner(params)
        finished, *on_folds = steered(learner, problem) if self._settings.goal else [_whole(learner, problem.learning)]
        if not keeps(finished.ruleset, problem.learning):
            return None
        identity = solution_id(self._method.name, finished.ruleset)
        if identity not in self._by_id:
            parts, answers = self._measured(
                finished.ruleset, on_folds or [_whole(learner, rows) for rows, _ in problem.folds]
            )
            self._by_id[identity] = Solution(
                id=identity,
                method=self._method.name,
                params=params,
                ruleset_json=finished.ruleset.to_json(),
                rules_before_simplifying=finished.rules_before_simplifying,
                notes=(*finished.notes, *_sample_note(self._problem)),
                answers=answers,
                **parts,  # type: ignore[arg-type]
            )
        return self._by_id[identity]

    def _measured(self, ruleset: RuleSet, on_folds: Sequence[Finished]) -> tuple[dict[str, Metrics], str | None]:
        """The figures by part, and the answers on the rows that judge."""
        problem, ensemble = self._problem, self._ensemble
        judged = {
            part: judge(ruleset, problem.parts[part], ensemble.said_on(problem.parts[part]) if ensemble else None)
            for part in ("train", *self._settings.design.held_out_parts)
        }
        parts = {part: Metrics.of(each) for part, each in judged.items()}
        if not problem.folds:
            return parts, problem.kept(lambda: judged["validation"].answers)
        folds = [judge(each.ruleset, held_out) for each, (_, held_out) in zip(on_folds, problem.folds, strict=True)]
        answers = np.concatenate([fold.answers for fold in folds])
        validation = cross_validated(parts["train"], folds, answers, problem.judges)
        kept = problem.kept(lambda: answers)
        return parts | {"validation": replace(validation, fidelity=_agreement(kept, ensemble, problem))}, kept


def _whole(learner: RuleLearner, training: Training) -> Finished:
    finished = fitted(learner, training)
    return replace(finished, ruleset=with_first(finished.ruleset, training))


def with_fidelity(solution: Solution, problem: Problem, ensemble: Ensemble) -> Solution:
    """Complete a solution that was found before the ensemble was ready."""
    fidelities = {"validation": _agreement(solution.answers, ensemble, problem)}
    for part in ("train", *problem.settings.design.held_out_parts):
        rows = problem.parts[part]
        fidelities[part] = judge(solution.ruleset, rows, ensemble.said_on(rows)).fidelity
    parts: dict[str, Any] = {part: replace(getattr(solution, part), fidelity=fidelities[part]) for part in fidelities}
    return replace(solution, **parts)


def _agreement(answers: str | None, ensemble: Ensemble | None, problem: Problem) -> float | None:
    """Cross-validated fidelity: each fold's rules against that fold's ensemble."""
    if answers is None or ensemble is None or ensemble.record.answers is None:
        return None
    if problem.dataset.amounts is not None:
        return r2(unpacked_amounts(ensemble.record.answers), unpacked_amounts(answers))
    return float(np.mean(unpacked(answers) == unpacked(ensemble.record.answers)))


def _sample_note(problem: Problem) -> list[str]:
    seen, every = len(problem.learning), len(problem.training)
    note = f"The method saw a sample of {seen:,} of the {every:,} training rows. Coverage and CREP are of them all."
    return [note] if seen < every else []


def _as_seen(training: Training) -> Training:
    """The rows as a fit gives them to its method, so that both share their work."""
    return with_codes_apart(in_own_order(learning_rows(training)))


def _without(space: Space, fixed: Mapping[str, Any]) -> Space:
    return {name: domain for name, domain in space.items() if name not in fixed}
