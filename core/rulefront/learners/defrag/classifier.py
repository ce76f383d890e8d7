"""The learner: its parameters, and the choice among random starts."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import SWITCH, Choice, Method, Real, Whole, parameter
from rulefront.learners.defrag.bits import patterns_of, ranked_tests
from rulefront.learners.defrag.boxes import boxes_of, judged, thinned
from rulefront.learners.defrag.mixture import fit_mixture, random_start, start_from_rows
from rulefront.learners.finishing import Draft
from rulefront.learners.notes import on_sample, on_unpredicted
from rulefront.learners.training import Training

# Beyond this, the mixture is fitted to a sample. Its boxes are still judged on all rows.
MOST_ROWS = 5_000


@dataclass(kw_only=True, repr=False, eq=False)
class DefragClassifier(Approximator):
    """A few boxes that may overlap, read from a mixture over an ensemble's thresholds (Hara and Hayashi 2018)."""

    method = Method(
        name="defrag",
        title="defragTrees",
        description="Sorts the rows into a few typical profiles by an ensemble's thresholds, with a rule for each.",
        family="Ensemble approximators",
        base="ensemble",
        space={
            "max_components": Whole(2, 40, log=True),
            "max_thresholds": Whole(3, 100, log=True),
            "tolerance": Choice((1e-6, 0.01, 0.05)),
            "drop_components": SWITCH,
            "restarts": Choice((3,)),
        },
    )

    max_components: int | None = parameter(
        None, "Most profiles", "The fit starts with this many: by default 10, or two for each class.", Whole(1, 1000)
    )
    drop_components: bool = parameter(
        True, "Drop small profiles", "A penalty starves profiles of few rows, and so may starve a rare class.", SWITCH
    )
    max_thresholds: int | None = parameter(
        30,
        "Thresholds kept",
        "How many of the ensemble's most telling splits are used.",
        Whole(1, 100_000),
        optional=True,
    )
    tolerance: float = parameter(
        1e-6, "Tolerance", "The share of a profile's rows that each of its bounds may leave out.", Real(1e-9, 0.5)
    )
    restarts: int = parameter(
        10, "Random starts", "The start whose rules do best on the training rows is kept.", Whole(1, 1000)
    )
    vary_thresholds: bool = parameter(
        True,
        "Vary the thresholds",
        "Starts take turns with all the thresholds kept, half, a quarter and so on.",
        SWITCH,
    )
    max_rules: int | None = parameter(None, "Most rules", "Else counts as one.", Whole(2, 100_000))

    def learn(self, training: Training) -> Draft:
        sample = training.shared("defrag sample", lambda: training.sample(MOST_ROWS))
        ranked = training.shared("defrag tests", lambda: ranked_tests(training.forest, training.features))
        components = self.max_components or max(10, 2 * len(training.classes))
        patterns = cache(lambda size: patterns_of(sample, ranked[:size]))

        def rates(size: int, start: int) -> np.ndarray:
            random = np.random.default_rng([training.seed, start])
            begin = random_start if training.as_published or start % 2 else start_from_rows
            mixture, masses = begin(patterns(size), components, random)
            return fit_mixture(patterns(size), mixture, masses, self.drop_components).rates

        attempts, sizes = [], 3 if training.as_published else 5
        for start in range(self.restarts):
            # The class is one factor among many: with fewer thresholds, the components follow it more closely.
            size = math.ceil(len(ranked[: self.max_thresholds]) / 2 ** (start % sizes if self.vary_thresholds else 0))
            key = ("defrag mixture", size, components, self.drop_components, start)
            fitted = training.shared(key, partial(rates, size, start))
            found = boxes_of(fitted, ranked[:size], self.tolerance, training)
            attempts.append(found if self.max_rules is None else thinned(found, self.max_rules - 1, training))
        boxes = max(attempts, key=lambda found: (judged(found, training)[0], -len(found)))
        rules = [*((box.conditions, box.label) for box in boxes), ((), judged(boxes, training)[1])]
        notes = on_sample(len(sample), training, "Profiles were found")
        notes += on_unpredicted((label for _, label in rules), training)
        return Draft("unordered", rules, notes)
