"""Special codes are kept from the methods, which see a column of numbers and a column of categories in their place."""

from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.features import OF_CODES, Features
from rulefront.learners.finishing import Finished
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition, Missing, OneOf
from rulefront.rules.rejoining import Rejoiner


def with_codes_apart(training: Training) -> Training:
    """The same rows, weights and ensemble, over `Features.codes_apart`."""

    def build() -> Training:
        apart = training.recast(lambda features: features.codes_apart)
        if training.has_forest:
            apart.attach(training.forest)
        return apart

    return training.shared("codes apart", build) if training.features.codes else training


def with_code_columns(names: Sequence[str], features: Features) -> list[str]:
    """These columns, and those in which a learner sees their special codes."""
    return [*names, *(added for added, name in features.code_columns.items() if name in names)]


def rejoined(finished: Finished, training: Training) -> Finished:
    """What was learned `with_codes_apart`, in the columns of `training`."""
    if not training.features.codes:
        return finished
    ruleset = Rejoiner(training.features)(finished.ruleset)
    if ruleset.nearest and training.weighs_classes:
        # Merged conditions change the share of a rule that a row meets, and so which rule is nearest.
        ruleset = with_probabilities(ruleset, training)
    return replace(finished, ruleset=ruleset)


def kinds_of_gap(features: Features, name: str) -> list[list[Condition]]:
    """For a method that tests one column only: the rows that lack its number, parted by their codes."""
    kinds = name + OF_CODES
    if kinds not in features.positions or not (values := features.column(kinds)[0].values):
        return [[Missing(name)]]
    tests: list[Condition] = [*(OneOf(kinds, frozenset([value])) for value in values), Missing(kinds)]
    return [[Missing(name), test] for test in tests]
