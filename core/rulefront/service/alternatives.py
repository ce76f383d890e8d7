"""Keeping an alternative with its run."""

from rulefront.runs.results import save_trial
from rulefront.runs.store import Run, Store
from rulefront.search.records import Solution


def keep_alternative(store: Store, run: Run, solution: Solution) -> None:
    """A tree that was found as an alternative is stored, so that it can be pinned. The run has its own sets."""
    if solution.is_alternative:
        save_trial(store, run.id, {"alternative": solution.id}, solution)
