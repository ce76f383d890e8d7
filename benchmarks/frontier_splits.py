"""The splits on which Frontier is judged, with each one's tuned ensemble and rival results kept on disk."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.further_tables import FURTHER_TABLES, further_table
from benchmarks.keel_tables import KEEL_TABLES, keel_table
from benchmarks.reference import STUDY_TABLES, load_table
from rulefront.analysis.protocol import MOST_FOLDS
from rulefront.ensembles.forest import Forest
from rulefront.metrics.axes import Axes
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.fronts import pareto_front, pick
from rulefront.search.dataset import Dataset
from rulefront.search.ensemble import Ensemble, tune_ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord, Solution
from rulefront.search.settings import Settings
from rulefront.search.trials import MethodSearch
from rulefront.validation.design import protocol_splits
from rulefront.validation.partition import Split
from rulefront.validation.stratified import Stratified

GROUPS = {
    "study": STUDY_TABLES,
    "small": STUDY_TABLES,
    "unseen": ("labor", "vote", "zoo", "mushroom", "soybean", "adult"),
    "further": FURTHER_TABLES,
    "keel": KEEL_TABLES,
}
FOLDS = 10


@dataclass
class Case:
    """One fold of the protocol, with the splits and seeds of `rulefront benchmark`."""

    group: str
    table: str
    seed: int
    fold: int
    folder: Path

    @cached_property
    def problem(self) -> Problem:
        dataset = Dataset.of(*further_table(self.table, self.seed)) if self.group == "further" else _dataset(self.table)
        if self.group == "small":
            dataset, split = _small_sample(dataset, STUDY_TABLES.index(self.table), self.seed, self.fold)
        else:
            split = protocol_splits(dataset.splitter, self.seed, FOLDS)[self.fold]
        return Problem(dataset, Settings(seed=self.seed * MOST_FOLDS + self.fold), split)

    @cached_property
    def ensemble(self) -> Ensemble:
        def tune() -> dict[str, Any]:
            tuned = tune_ensemble(self.problem)
            return {"record": asdict(tuned.record), "forest": tuned.forest.to_json()}

        kept = self._kept("ensemble", tune)
        return Ensemble(EnsembleRecord(**kept["record"]), Forest.from_json(kept["forest"]))

    def search(self, method: str) -> dict[str, Any]:
        """The pick, the pick among trees, and the fronts by rules and by CREP.

        Each set is (test score in percent, rules, CREP, CREP on the test rows).
        """
        tuned = self.ensemble if self.problem.settings.needs_tuned_ensemble(method) else None
        found = [step.solution for step in MethodSearch(self.problem, method, tuned) if step.solution]
        picked = pick(found, Axes())
        assert picked is not None
        tree = pick([solution for solution in found if solution.ruleset.kind == "tree"], Axes()) or picked
        fronts = [list(map(_figures, pareto_front(found, Axes(complexity=axis)))) for axis in ("rules", "micro_crep")]
        return {"pick": _figures(picked), "tree": _figures(tree), "fronts": fronts}

    def rival(self, method: str) -> dict[str, Any]:
        return self._kept(method, lambda: self.search(method))

    def _kept(self, what: str, build: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        path = self.folder / f"{self.group}-{self.table}-{self.seed}-{self.fold}-{what}.json"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".part")
            draft.write_text(json.dumps(build()))
            draft.replace(path)
        return json.loads(path.read_text())


def _figures(solution: Solution) -> tuple[float, int, float, float]:
    return figures(solution.train, solution.test)


def figures(train: Metrics, test: Metrics) -> tuple[float, int, float, float]:
    return 100 * test.balanced_accuracy, train.rules, train.micro_crep, test.micro_crep


@cache
def _dataset(table: str) -> Dataset:
    return Dataset.of(*(keel_table if table in KEEL_TABLES else load_table)(table))


def _small_sample(dataset: Dataset, number: int, seed: int, fold: int) -> tuple[Dataset, Split]:
    """150 to 300 rows; every other table has a tenth of its labels flipped.

    A fifth of so few rows would be a noisy judge, so the rows outside the sample are test rows too.
    """
    random = np.random.default_rng([seed, number])
    y = dataset.y
    if (seed + number) % 2:
        y = np.where(random.random(len(y)) < 0.1, 1 - y, y)
    sample = np.sort(random.permutation(len(y))[: random.integers(150, 301)])
    within = protocol_splits(Stratified(y[sample]), seed, FOLDS)[fold]
    train, validation = sample[within.train], sample[within.validation]
    test = np.setdiff1d(np.arange(len(y)), np.union1d(train, validation))
    return Dataset(dataset.features, y, dataset.classes), Split(train, validation, test)
