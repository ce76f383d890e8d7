"""Parameter values from a declared space: the whole grid if it is small, else Optuna's TPE."""

import logging
import math
import uuid
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from rulefront.learners.declaration import Choice, Domain, Real, Space, Whole

_RANDOM_TRIALS_FIRST = 10


class Sampler:
    """Proposes up to `trials` points, or the given `points`. All objectives are maximised.

    The same seed and the same answers give the same points, so a search is resumed by replaying it.
    """

    def __init__(
        self, space: Space, trials: int, seed: int, objectives: int, points: Sequence[dict[str, Any]] | None = None
    ) -> None:
        self._space = space
        self._points = _grid(space, trials) if points is None else points
        self._seed = seed
        self._objectives = objectives
        self.total = trials if self._points is None else len(self._points)

    def __iter__(self) -> Iterator[tuple[dict[str, Any], Callable[[Sequence[float]], object]]]:
        """Each point, with a function to call with its objective values before asking for the next."""
        if self._points is not None:
            yield from ((point, lambda _values: None) for point in self._points)
            return
        sampler = optuna.samplers.TPESampler(seed=self._seed, n_startup_trials=_RANDOM_TRIALS_FIRST)
        study = _unannounced_study(self._objectives, sampler)
        distributions = {name: _distribution(domain) for name, domain in self._space.items()}
        for _ in range(self.total):
            trial = study.ask(distributions)
            point = {name: _short(trial.params[name], domain) for name, domain in self._space.items()}
            yield point, lambda values, trial=trial: study.tell(trial, values)  # type: ignore[misc]


def _unannounced_study(objectives: int, sampler: optuna.samplers.BaseSampler) -> optuna.Study:
    """Optuna logs each new study. Only that line is dropped, because the log level is the caller's to set."""
    name, logger = f"rulefront-{uuid.uuid4()}", logging.getLogger(optuna.storages.InMemoryStorage.__module__)

    def is_about_another(record: logging.LogRecord) -> bool:
        return name not in record.getMessage()

    logger.addFilter(is_about_another)
    try:
        return optuna.create_study(study_name=name, directions=["maximize"] * objectives, sampler=sampler)
    finally:
        logger.removeFilter(is_about_another)


def _grid(space: Space, most: int) -> list[dict[str, Any]] | None:
    axes: list[Sequence[Any]] = []
    for domain in space.values():
        if isinstance(domain, Real):
            return None
        axes.append(domain.options if isinstance(domain, Choice) else range(domain.low, domain.high + 1))
    if math.prod(map(len, axes)) > most:
        return None
    return [dict(zip(space, values, strict=True)) for values in product(*axes)]


def _distribution(domain: Domain) -> BaseDistribution:
    if isinstance(domain, Choice):
        return CategoricalDistribution(domain.options)
    if isinstance(domain, Whole):
        return IntDistribution(domain.low, domain.high, log=domain.log)
    return FloatDistribution(domain.low, domain.high, log=domain.log)


def _short(value: Any, domain: Domain) -> Any:
    """Three significant digits, so that the parameters that are shown are the ones that were used."""
    return min(max(float(f"{value:.3g}"), domain.low), domain.high) if isinstance(domain, Real) else value
