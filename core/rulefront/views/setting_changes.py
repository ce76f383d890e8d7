"""How the settings of a run that is about to start differ from those of an earlier one."""

from typing import Any

from rulefront.search.settings import Settings


def changed_settings(before: Settings, after: Settings) -> list[str]:
    """Their names, in a user's words. What `after` leaves to the table is taken to be settled as it was."""
    earlier, later = _facts(before), _facts(after.settled(bool(before.careful)))
    return [title for title in earlier if earlier[title] != later[title]]


def _facts(settings: Settings) -> dict[str, Any]:
    constraints = settings.constraints
    return {
        "what the target holds": settings.task,
        "the class of interest": str(settings.class_of_interest).casefold(),
        "the costs": settings.costs and settings.costs.prices,
        "the limits": str(settings.limits or "").casefold(),
        "the constraints": (dict(constraints.monotone), constraints.first, set(constraints.forbid)),
        "the methods": set(settings.methods),
        "the methods' settings": {name: fixed for name, fixed in settings.params.items() if fixed},
        "the trials": settings.trials,
        "cross-validation": bool(settings.careful),
        "the seed": settings.seed,
        "the ensemble": settings.ensemble,
        "the complexity searched for": settings.complexity,
        "the preset": settings.preset,
        "the shares of rows": (settings.validation_share, settings.test_share),
        "the class weights": settings.class_weight,
        "simplifying": settings.simplify,
        "the rows to learn from": settings.sample_rows,
    }
