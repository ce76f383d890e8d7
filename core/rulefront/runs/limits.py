"""How long a trial may take, how many runs go at once, and what one visitor may use."""

import os

from rulefront.errors import InputError
from rulefront.search.settings import Settings

_RUNS_AT_ONCE = 2
_SECONDS_IN_A_TURN = 300
_VISITOR_TRIALS = 50_000
_VISITOR_MEGABYTES = 2000
_SECONDS_FOR_ANY_TRIAL = 600
_SECONDS_PER_MILLION_CELLS = 60


def runs_at_once() -> int:
    return _from_environment("RULEFRONT_RUNS_AT_ONCE") or _RUNS_AT_ONCE


def turn_seconds() -> int:
    return _from_environment("RULEFRONT_TURN_SECONDS") or _SECONDS_IN_A_TURN


def visitor_trials() -> int:
    return _from_environment("RULEFRONT_VISITOR_TRIALS") or _VISITOR_TRIALS


def visitor_bytes() -> int:
    return (_from_environment("RULEFRONT_VISITOR_MB") or _VISITOR_MEGABYTES) * 10**6


def chosen_trial_seconds() -> int | None:
    return _from_environment("RULEFRONT_TRIAL_SECONDS")


def trial_seconds(settings: Settings, method: str, cells: int) -> float:
    """Past this, a trial is taken to hang. A time limit that the user gave the method comes on top."""
    per_fit = _SECONDS_PER_MILLION_CELLS * cells / 1e6 + (settings.params.get(method, {}).get("time_limit") or 0)
    fits = 1 + settings.design.folds
    return chosen_trial_seconds() or _SECONDS_FOR_ANY_TRIAL + fits * per_fit


def _from_environment(name: str) -> int | None:
    text = os.environ.get(name)
    if text and not (text.isdecimal() and int(text)):
        raise InputError(f'{name} must be a whole number above 0, not "{text}".')
    return int(text) if text else None
