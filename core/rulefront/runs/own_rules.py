"""Rules that the user typed, measured and kept with a run like any learned set."""

from rulefront.errors import InputError
from rulefront.learners.finishing import with_probabilities
from rulefront.metrics.evaluation import measure
from rulefront.rules.checking import respelled, slips
from rulefront.rules.files import parse_rules
from rulefront.runs import results
from rulefront.runs.store import Store
from rulefront.search.records import OWN_RULES, Solution, solution_id


def add_own_rules(store: Store, run_id: str, text: str) -> Solution:
    """`text` is rule text or JSON. A column, value or class that the run's table lacks is refused."""
    problem = results.load_problem(store, run_id)
    table = problem.dataset
    ruleset = respelled(parse_rules(text, table.features.positions), table.features, table.classes)
    if found := slips(ruleset, table.features, table.classes):
        raise InputError(" ".join(found))
    ruleset = with_probabilities(ruleset, problem.training)
    ensemble = results.load_ensemble(store, run_id)
    train, validation, test = (
        measure(ruleset, rows, ensemble.bits_on(rows) if ensemble else None) for rows in problem.parts.values()
    )
    solution = Solution(
        solution_id(OWN_RULES, ruleset), OWN_RULES, {}, ruleset.to_json(), train, validation, test, len(ruleset), ()
    )
    results.save_trial(store, run_id, {"typed": solution.id}, solution)
    return solution
