"""Every way to cut one fitted set, so that it meets limits on the rows that it learned from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulefront.learners.finishing import rounded, tidied
from rulefront.learners.training import Training
from rulefront.learners.yes_no import yes_no_features
from rulefront.metrics.axes import Axes
from rulefront.metrics.costs import position_of
from rulefront.metrics.fronts import least_rows
from rulefront.metrics.limits import Limits
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.rules.conditions import Condition, without_needless_gaps
from rulefront.rules.cutoffs import flagging, risks, rule_risks, with_cutoff
from rulefront.rules.rule import Rule
from rulefront.rules.ruleset import RuleSet

# One more rule must add this share to the score.
_GAIN_OF_A_SPLIT = 0.03
_SPLITS_CHECKED = 4


class Cut(NamedTuple):
    """Rows are flagged down to the risk at `place`. With a `condition`, that last rule flags only rows that meet it."""

    place: int
    condition: Condition | None = None


class Dial:
    def __init__(self, ruleset: RuleSet, training: Training, limits: Limits, axes: Axes) -> None:
        assert limits.positive is not None
        self._ruleset, self._training, self._limits, self._axes = ruleset, training, limits, axes
        self._positive = training.classes[position_of(limits.positive, training.classes)]
        self._operating = training.shared("operating", lambda: Operating(training, axes, training.cases))
        self._order: np.ndarray | None = None
        if ruleset.way.reads_all:
            self._risks = risks(ruleset, self._positive, training.rows)
            self._levels = falling_levels(self._risks)
        else:
            # Each rule is a step of its own, also where two are as risky.
            self._order = np.argsort(-rule_risks(ruleset, self._positive), kind="stable")
            self._risks = -self._order.argsort()[ruleset.decide(training.rows).rule]
            self._levels = falling_levels(self._risks)
        self._sums = self._operating.sums(self._risks, self._levels)
        self._splits: dict[int, tuple[list[Condition], np.ndarray]] = {}

    def cuts(self, z: float, z_flagged: float) -> Iterator[Cut]:
        """The best first. Shares must lie `z` standard errors inside the limits; failing that, as near as can be."""
        cuts, sums = [Cut(place) for place in range(len(self._levels))], list(self._sums)
        best = self._ranked(self._sums, z, z_flagged)[0]
        if self._can_split:
            for place in range(best, min(best + 2, len(self._levels))):
                for cut, exact in self._best_splits(place, z, z_flagged):
                    cuts.append(cut)
                    sums.append(exact)
        flags = self._operating.flags(sums)
        merits, split = flags.merits(self._axes), np.arange(len(cuts)) >= len(self._levels)
        merits = merits - split * _GAIN_OF_A_SPLIT * abs(merits)
        order = np.lexsort((-merits, flags.shortfalls(self._limits, z, z_flagged)))
        return (cuts[index] for index in order)

    def rough(self, cut: Cut) -> RuleSet:
        """The set that decides so, without probabilities to match."""
        ruleset, level = self._ruleset, self._levels[cut.place]
        if self._order is None:
            return with_cutoff(ruleset, self._positive, level_after(self._levels, cut.place), level)
        flagged = self._order[: 1 - level].tolist()
        if cut.condition is None:
            return flagging(ruleset, self._positive, flagged)
        at, ruleset = flagged[-1] - 1, flagging(ruleset, self._positive, flagged[:-1])
        rule, gaps = ruleset.rules[at], self._training.features.with_gaps
        met, unmet = (without_needless_gaps(each, gaps) for each in (cut.condition, ~cut.condition))
        rest = replace(rule, premises=(*rule.premises, unmet)) if ruleset.kind == "tree" else rule
        rules = (*ruleset.rules[:at], Rule((*rule.premises, met), self._positive), rest, *ruleset.rules[at + 1 :])
        return replace(ruleset, kind="tree" if ruleset.kind == "tree" else "list", rules=rules)

    def finished(self, cut: Cut, simplify: bool) -> RuleSet:
        return tidied(self.rough(cut), self._training, simplify)

    @property
    def _can_split(self) -> bool:
        ruleset = self._ruleset
        plain = ruleset.kind in ("tree", "list", "unordered") and not ruleset.nearest
        return plain and not any(rule.supporting for rule in ruleset.rules)

    def _ranked(self, sums: np.ndarray, z: float, z_flagged: float) -> np.ndarray:
        return self._operating.flags(sums).best_first(self._limits, self._axes, z, z_flagged)

    def _best_splits(self, place: int, z: float, z_flagged: float) -> Iterator[tuple[Cut, np.ndarray]]:
        assert self._order is not None
        if not self._order[-self._levels[place]]:
            return
        training, members = self._training, self._risks == self._levels[place]
        before = self._sums[place - 1] if place else np.zeros(3)
        if place not in self._splits:
            self._splits[place] = self._offers(members)
        conditions, sums = self._splits[place]
        for index in self._ranked(before + sums, z, z_flagged)[:_SPLITS_CHECKED]:
            condition = rounded(conditions[index], training)
            exact = self._operating.by_row[members & training.rows.mask([condition])].sum(axis=0)
            yield Cut(place, condition), before + exact  # type: ignore[arg-type]

    def _offers(self, members: np.ndarray) -> tuple[list[Condition], np.ndarray]:
        """The conditions that leave enough of these rows on either side, and about what each would flag."""
        training, strata = self._training, self._training.strata
        features, least = yes_no_features(training), least_rows(training.class_sizes)
        rows = features.pack(members)
        met = features.count([rows])[0]
        fit = np.flatnonzero(np.minimum(met.sum(axis=1), members.sum() - met.sum(axis=1)) >= least)
        means = np.column_stack([np.bincount(strata.of_row, each) / strata.sizes for each in self._operating.by_row.T])
        conditions = [features.conditions[index] for index in fit]
        counts = np.vstack([met[fit], features.sizes(rows) - met[fit]])
        return [*conditions, *(~condition for condition in conditions)], counts @ means
