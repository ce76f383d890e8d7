"""The learner: its parameters, and the work that its trials share."""

from dataclasses import dataclass

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import SWITCH, Choice, Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.intrees.candidates import Candidates, from_paths, shortened
from rulefront.learners.intrees.covering import FREQUENCIES, RuleList, cover
from rulefront.learners.intrees.rows import BodyRows
from rulefront.learners.notes import on_sample, on_unpredicted
from rulefront.learners.training import Training

# Beyond this, rules are chosen on a sample.
MOST_ROWS = 30_000


@dataclass(kw_only=True, repr=False, eq=False)
class InTreesClassifier(Approximator):
    """A decision list picked from an ensemble's shortened paths (Deng 2019)."""

    method = Method(
        name="intrees",
        title="inTrees",
        description="Picks an ensemble's most reliable paths for a checklist that settles the clearest cases first.",
        family="Ensemble approximators",
        base="ensemble",
        space={
            "max_depth": Whole(1, 6),
            "error_tolerance": Choice((0.0, 0.01, 0.025, 0.05, 0.1, 0.2)),
            "min_frequency": Real(0.005, 0.4, log=True),
        },
    )

    max_trees: int = parameter(100, "Trees read", "Paths come from the ensemble's first trees.", Whole(1, 10_000))
    max_depth: int = parameter(6, "Most conditions per rule", "A path ends after this many splits.", Whole(1, 20))
    error_tolerance: float = parameter(
        0.05, "Tolerated error", "Dropping conditions may raise a rule's error by this much.", Real(0, 1)
    )
    relative_tolerance: bool = parameter(
        False, "Relative tolerance", "Take the tolerated error as a share of the rule's own error.", SWITCH
    )
    min_frequency: float = parameter(
        0.01, "Least share per rule", "A rule must decide this share of the training rows' weight.", Real(0, 1)
    )
    max_rules: int | None = parameter(None, "Most rules", "Else counts as one.", Whole(2, 100_000))

    def learn(self, training: Training) -> Draft:
        rows = training.shared("intrees rows", lambda: BodyRows(training.sample(MOST_ROWS)))
        found = self._list(training, rows, self.min_frequency)
        if self.max_rules is not None and len(found) >= self.max_rules:
            # Small pure rules come first, so a list's head is a poor short list. Larger rules make better ones.
            higher = [self._list(training, rows, share) for share in FREQUENCIES if share > self.min_frequency]
            heads = [whole.cut(self.max_rules - 1) for whole in (found, *higher)]
            found = max(heads, key=lambda head: (round(head.right[-1], 6), -len(head)))
        labels = [*found.rules.labels.tolist(), found.defaults[-1]]
        notes = on_sample(len(rows), training)
        notes += on_unpredicted(labels, training)
        return Draft("list", list(zip([*map(rows.conditions, found.rules.bodies), []], labels, strict=True)), notes)

    def _list(self, training: Training, rows: BodyRows, min_frequency: float) -> RuleList:
        reading = (self.max_trees, self.max_depth)
        shortening = (self.error_tolerance, self.relative_tolerance)

        def paths() -> Candidates:
            return from_paths(training.forest, rows, *reading, training.features.with_gaps)

        def candidates() -> Candidates:
            return shortened(training.shared(("intrees paths", reading), paths), rows, *shortening)

        short = training.shared(("intrees candidates", reading, shortening), candidates)
        key = ("intrees list", reading, shortening, min_frequency)
        return training.shared(key, lambda: cover(short, rows, min_frequency))
