"""One task of the benchmark protocol: search on one fold of one table, pick, and score the picks on the test rows."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from rulefront.analysis.stability import Refitter, interpretability, predictivity, simplicities
from rulefront.data.belonging import belonging
from rulefront.data.table import Table
from rulefront.learners.declaration import SWITCH, Domain, Whole, check_value
from rulefront.metrics.axes import COMPLEXITIES, SCORES
from rulefront.metrics.structure import structure
from rulefront.search.compare import solve, tune_if_needed
from rulefront.search.dataset import Dataset
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings
from rulefront.validation.design import protocol_splits

MOST_SEEDS = MOST_FOLDS = 100
_DOMAINS: dict[str, Domain] = {"seeds": Whole(1, MOST_SEEDS), "folds": Whole(2, MOST_FOLDS), "stability": SWITCH}


@dataclass(frozen=True)
class Repeats:
    """`seeds` count up from the settings' seed. `stability` costs ten more fits for each pick."""

    seeds: int = 10
    folds: int = 10
    stability: bool = False

    def __post_init__(self) -> None:
        for name, domain in _DOMAINS.items():
            check_value(name, getattr(self, name), domain)


def protocol_dataset(table: Table, settings: Settings) -> Dataset:
    return Dataset.of_table(table, belonging(table, by_key_alone=settings.paper).groups, settings.costs)


def run_fold(
    dataset: Dataset, name: str, settings: Settings, plan: Repeats, seed: int, fold: int, solver: Any = solve
) -> list[dict[str, Any]]:
    """A flat record for each method: scores on the test rows, all else on the training rows; or its `error`."""
    split = protocol_splits(dataset.shuffler, seed, plan.folds)[fold]
    problem = Problem(dataset, replace(settings, seed=(seed * MOST_FOLDS + fold) % 2**31), split)
    ensemble = tune_if_needed(problem)
    comparison = solver(problem, ensemble)
    picks = {solution.method: solution for solution in comparison.picks() if solution.method not in comparison.failures}
    structures = {method: structure(solution.ruleset, problem.training) for method, solution in picks.items()}
    simplicity = simplicities({method: measured.length for method, measured in structures.items()})
    records = []
    for method in settings.methods:
        record: dict[str, Any] = {"dataset": name, "method": method, "seed": seed, "fold": fold}
        records.append(record)
        if method not in picks:
            record["error"] = comparison.failures[method]
            continue
        solution = picks[method]
        record |= {name: getattr(solution.test, name) for name in SCORES}
        record |= {name: getattr(solution.train, name) for name in COMPLEXITIES}
        scored = {
            "predictivity": predictivity(solution.train, solution.test),
            "stability": Refitter(problem, solution, ensemble).stability() if plan.stability else None,
            "simplicity": simplicity[method],
        }
        record |= asdict(structures[method]) | scored | {"interpretability": interpretability(scored.values())}
        record["params"] = solution.params
        record["front"] = [
            {"rules": s.train.rules, "micro_crep": s.train.micro_crep, "balanced_accuracy": s.test.balanced_accuracy}
            for s in comparison.front(method)
        ]
    return records
