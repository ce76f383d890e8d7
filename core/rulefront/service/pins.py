"""The sets that stand side by side, each under the letter of its place, and adding the user's own to them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from rulefront.errors import InputError, unknown_name
from rulefront.learners.characteristic import characteristic_on
from rulefront.runs.results import delete_own_rules, load_comparison, save_own_rules
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.context import Context
from rulefront.search.records import OWN_RULES, Solution
from rulefront.views.palette import PIN_LETTERS
from rulefront.views.wording import characteristic_name, method_title

_UNNAMED = method_title(OWN_RULES)


def current_pins(run: Run, comparison: Comparison, chosen: Sequence[str] | None = None) -> list[str] | None:
    """Those `chosen`; else those last pinned in this run; else, once it has ended, its best picks."""
    pins = run.pins if chosen is None else chosen
    if pins is None:
        return None if run.active else [solution.id for solution in comparison.best_picks()]
    return [pin for pin in dict.fromkeys(pins) if pin in comparison.by_id][: len(PIN_LETTERS)]


def named_solutions(comparison: Comparison, ids: Sequence[str] | None) -> list[Solution]:
    for unknown in set(ids or ()) - set(comparison.by_id):
        raise InputError(unknown_name("solution", unknown, comparison.by_id))
    return [comparison.by_id[pin] for pin in ids or ()]


def with_pin(comparison: Comparison, pins: Sequence[str], new: str, keep: str | None = None) -> list[str]:
    """When all places are taken, one pin other than `keep` gives up its letter, and the rest keep theirs.

    The best automatic picks give way first, then other learned sets, and last the user's own, the oldest first.
    """
    if new in pins or len(pins) < len(PIN_LETTERS):
        return list(dict.fromkeys([*pins, new]))
    worth = {pick.id: -1 for pick in comparison.best_picks()} | {s.id: n for n, s in enumerate(comparison.own, start=1)}
    leaving = min((pin for pin in pins if pin != keep), key=lambda pin: worth.get(pin, 0))
    return [new if pin == leaving else pin for pin in pins]


def named_apart(comparison: Comparison, solution: Solution) -> Solution:
    """With a name that no other saved set has. Rules that are saved already keep theirs, unless given a free one."""
    others = {s.params.get("name", _UNNAMED).casefold() for s in comparison.own if s.id != solution.id}
    given = solution.params.get("name", "")
    if (saved := comparison.by_id.get(solution.id)) and (not given or given.casefold() in others):
        return replace(solution, params=saved.params)
    stem = given or _UNNAMED
    name = next(n for n in chain([stem], (f"{stem} ({number})" for number in count(2))) if n.casefold() not in others)
    return solution if name == stem else replace(solution, params={**solution.params, "name": name})


def remove_rules(store: Store, run: Run, solution_id: str) -> None:
    """Delete a saved set, and its pin."""
    with store.writing(run.id):
        delete_own_rules(store, run.id, solution_id)
        if (pins := store.run(run.id).pins) is not None:
            store.set_pins(run.id, [pin for pin in pins if pin != solution_id])


def add_rules(
    store: Store, run: Run, solution: Solution, chosen: Sequence[str] | None = None, keep: str | None = None
) -> list[str]:
    """Save a set from `Context.own_solution` with the run, and pin it. Returns the pins."""
    save_own_rules(store, run.id, solution)
    comparison = load_comparison(store, run.id)
    pins = with_pin(comparison, current_pins(run, comparison, chosen) or [], solution.id, keep)
    store.set_pins(run.id, pins)
    return pins


def characteristic_twin(context: Context, source: Solution, **options: Any) -> Solution:
    ruleset = characteristic_on(source.ruleset, context.problem.training, **options)
    return context.own_solution(ruleset, characteristic_name(source))
