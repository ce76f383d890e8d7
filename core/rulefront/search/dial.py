"""Every way to cut one fitted set, so that it meets limits on the rows that it learned from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulefront.learners.codes import with_codes_apart
from rulefront.learners.finishing import Finished, rounded, tidied
from rulefront.learners.training import Training
from rulefront.learners.yes_no import YesNo, yes_no_features
from rulefront.metrics.axes import Axes
from rulefront.metrics.costs import position_of
from rulefront.metrics.fronts import least_rows
from rulefront.metrics.limits import Limits
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.rules.conditions import Condition, Threshold, without_needless_gaps
from rulefront.rules.cutoffs import flagging, risks, rule_risks, with_cutoff
from rulefront.rules.rejoining import Rejoiner
from rulefront.rules.rule import Rule
from rulefront.rules.ruleset import RuleSet
from rulefront.search.constraining import keeps, with_first

# One more rule must add this share to the score.
_GAIN_OF_A_SPLIT = 0.03
_SPLITS_COUNTED_EXACTLY = 4
_CUTS_CHECKED = 12
_CUTS_IN_A_TAIL = 8
_CLEARED_PER_MARGIN = 0.125
_MOST_RULES_REORDERED = 12
_BINARY_DIGITS = 14
_CUT_NOTE = "The cut-off was set to meet the limits."
_SPLIT_NOTE = "One rule was split in two, to use the room that they leave."


class Cut(NamedTuple):
    """Rows are flagged down to the risk at `place`. With a `condition`, that last rule flags only rows that meet it.

    At place -1, only rules that must come first flag any.
    """

    place: int
    condition: Condition | None = None


class Dial:
    """`learned` is without the rules that must come first. Their rows count towards the limits, and never move.

    `chances` of the class of interest, by row, take the place of the labels.
    """

    def __init__(
        self, learned: Finished, training: Training, limits: Limits, axes: Axes, chances: np.ndarray | None = None
    ) -> None:
        assert limits.positive is not None
        self._learned, self._training, self._limits, self._axes = learned, training, limits, axes
        self._positive = training.classes[position_of(limits.positive, training.classes)]
        self._by_chance = chances is not None
        self._operating = training.shared(
            ("operating", self._by_chance), lambda: Operating(training, axes, training.cases, chances)
        )
        ruleset, self._order = learned.ruleset, None
        if ruleset.way.reads_all:
            found = risks(ruleset, self._positive, training.rows)
        else:
            # Each rule is a step of its own, also where two are as risky.
            self._order = self._by_risk(ruleset)
            found = -self._order.argsort()[ruleset.decide(training.rows).rule]
        self._risks = found.astype(float)
        for rule in reversed(training.constraints.first):
            self._risks[training.rows.mask(rule.premises)] = np.inf if rule.label == self._positive else -np.inf
        self._levels = falling_levels(self._risks[np.isfinite(self._risks)])
        # By place; the last line, which is place -1, has the first rules alone.
        self._sums = np.roll(self._operating.sums(self._risks, np.append(np.inf, self._levels)), -1, axis=0)
        self._offers: dict[int, tuple[list[Condition], np.ndarray]] = {}
        self._cuts: dict[tuple[float, float], Cut] = {}
        self._allowed: dict[Cut, bool] = {}

    def cut(self, z: float, z_flagged: float) -> Cut:
        """The best whose shares lie `z` standard errors inside the limits; failing that, the nearest."""
        if (z, z_flagged) not in self._cuts:
            cuts = list(islice(self._best_first(z, z_flagged), _CUTS_CHECKED))
            self._cuts[z, z_flagged] = next(filter(self._is_allowed, cuts), cuts[0])
        return self._cuts[z, z_flagged]

    def rough(self, cut: Cut) -> RuleSet:
        """The whole set that decides so, before it is tidied."""
        return with_first(self._moved(cut), self._training)

    def finished(self, cut: Cut, simplify: bool) -> Finished:
        """What a method says of its own set, such as that it is optimal, may not hold once its classes change."""
        ruleset, split = with_first(tidied(self._moved(cut), self._training, simplify), self._training), cut.condition
        if not keeps(ruleset, self._training):
            ruleset = with_first(tidied(self._moved(cut), self._training, simplify=False), self._training)
        note = _CUT_NOTE if split is None else f"{_CUT_NOTE} {_SPLIT_NOTE}"
        return Finished(ruleset, self._learned.rules_before_simplifying + (split is not None), (note,))

    def _is_allowed(self, cut: Cut) -> bool:
        """A cut may not break a monotone column, nor a split take the set past a limit on its rules."""
        if cut not in self._allowed:
            most, monotone = self._limits.max_rules, self._training.constraints.directions
            short = most is None or cut.condition is None or len(self.finished(cut, simplify=True).ruleset) <= most
            self._allowed[cut] = short and (not monotone or keeps(self.rough(cut), self._training))
        return self._allowed[cut]

    def _by_risk(self, ruleset: RuleSet) -> np.ndarray:
        """The rules' numbers. Under monotone columns, a rule waits until flagging it would break none."""
        found = rule_risks(ruleset, self._positive)
        if self._by_chance:
            numbers = ruleset.decide(self._training.rows).rule
            sizes, members = (np.bincount(numbers, each, len(found)) for each in self._operating.by_row.T[:2])
            found = np.divide(members, sizes, out=found.copy(), where=sizes > 0)
        waiting = np.argsort(-found, kind="stable").tolist()
        if not self._training.constraints.directions or len(ruleset) > _MOST_RULES_REORDERED:
            return np.array(waiting)
        order: list[int] = []
        while waiting:
            flagged = (with_first(flagging(ruleset, self._positive, [*order, n]), self._training) for n in waiting)
            order.append(waiting.pop(next((at for at, each in enumerate(flagged) if keeps(each, self._training)), 0)))
        return np.array(order)

    def _moved(self, cut: Cut) -> RuleSet:
        ruleset, level = self._learned.ruleset, self._levels[cut.place] if cut.place >= 0 else self._levels[0] + 1
        if self._order is None:
            return with_cutoff(ruleset, self._positive, level_after(self._levels, cut.place), level)
        flagged = self._order[: 1 - int(level)].tolist()
        if cut.condition is None:
            return flagging(ruleset, self._positive, flagged)
        at, ruleset = flagged[-1] - 1, flagging(ruleset, self._positive, flagged[:-1])
        rule, gaps = ruleset.rules[at], self._training.features.with_gaps
        met, unmet = (without_needless_gaps(each, gaps) for each in (cut.condition, ~cut.condition))
        rest = replace(rule, premises=(*rule.premises, unmet)) if ruleset.kind == "tree" else rule
        rules = (*ruleset.rules[:at], Rule((*rule.premises, met), self._positive), rest, *ruleset.rules[at + 1 :])
        return replace(ruleset, kind="tree" if ruleset.kind == "tree" else "list", rules=rules)

    def _best_first(self, z: float, z_flagged: float) -> Iterator[Cut]:
        cuts, sums = [Cut(place) for place in (*range(len(self._levels)), -1)], list(self._sums)
        best = cuts[self._ranked(self._sums, z, z_flagged)[0]].place
        for place in range(max(best, 0), min(best + 2, len(self._levels))):
            for cut, exact in self._best_splits(place, z, z_flagged):
                cuts.append(cut)
                sums.append(exact)
        flags = self._operating.flags(sums)
        merits, split = flags.merits(self._axes), np.arange(len(cuts)) >= len(self._sums)
        merits = merits - split * _GAIN_OF_A_SPLIT * abs(merits)
        shortfalls = flags.shortfalls(self._limits, z, z_flagged)
        if z and self._limits.min_recall == 1 and self._order is None:
            # No share can lie inside a floor of 100%, so a sum's margin is taken off the rows that it clears.
            cleared = 1 - flags.flagged
            most = cleared.max(where=flags.recall > 1 - 1e-9, initial=0) * (1 - z * _CLEARED_PER_MARGIN)
            shortfalls += np.maximum(cleared - max(most, cleared.min(where=cleared > 1e-9, initial=1)), 0)
        return (cuts[index] for index in np.lexsort((-merits, shortfalls)))

    def _ranked(self, sums: np.ndarray, z: float, z_flagged: float) -> np.ndarray:
        return self._operating.flags(sums).best_first(self._limits, self._axes, z, z_flagged)

    def _best_splits(self, place: int, z: float, z_flagged: float) -> Iterator[tuple[Cut, np.ndarray]]:
        ruleset, training, before = self._learned.ruleset, self._training, self._sums[place - 1]
        plain = ruleset.kind in ("tree", "list", "unordered") and not ruleset.nearest
        if self._order is None or not plain or not (number := self._order[-int(self._levels[place])]):
            return
        if ruleset.rules[number - 1].supporting:
            return
        members = self._risks == self._levels[place]
        if place not in self._offers:
            self._offers[place] = self._conditions_within(members, before if place == 0 else None)
        conditions, sums = self._offers[place]
        for index in self._ranked(before + sums, z, z_flagged)[:_SPLITS_COUNTED_EXACTLY]:
            condition = Rejoiner(training.features).condition(rounded(conditions[index], with_codes_apart(training)))  # type: ignore[arg-type]
            if training.constraints.allows(condition) and training.constraints.allows(~condition):
                exact = self._operating.by_row[members & training.rows.mask([condition])].sum(axis=0)
                yield Cut(place, condition), before + exact

    def _conditions_within(self, members: np.ndarray, before: np.ndarray | None) -> tuple[list[Condition], np.ndarray]:
        """Those that leave enough of these rows on either side, and about what each would flag.

        The usual cuts are deciles. Finer ones join them if, with the sums `before`, even those overrun the budget.
        """
        training, strata, constraints = self._training, self._training.strata, self._training.constraints
        features, least = yes_no_features(with_codes_apart(training)), least_rows(training.class_sizes)
        rows = features.pack(members)
        met = features.count([rows])[0]
        fit = np.flatnonzero(np.minimum(met.sum(axis=1), members.sum() - met.sum(axis=1)) >= least)
        means = np.column_stack([np.bincount(strata.of_row, each) / strata.sizes for each in self._operating.by_row.T])
        conditions = [features.conditions[index] for index in fit]
        conditions += [~condition for condition in conditions]
        sums = np.vstack([met[fit], features.sizes(rows) - met[fit]]) @ means
        if self._by_chance:
            expected = self._operating.by_row[:, 1] * members
            inside = _sums_where_met(features, expected)[fit]
            sums[:, 1] = np.append(inside, expected.sum() - inside)
        if before is not None and (self._operating.flags(before + sums).flagged > self._limits.max_flagged).all():
            for condition, exact in self._tails(members, least):
                conditions.append(condition)
                sums = np.vstack([sums, exact])
        if not constraints:
            return conditions, sums
        allowed = [constraints.allows(each) and constraints.lean(each) >= 0 for each in conditions]
        return [each for each, fits in zip(conditions, allowed, strict=True) if fits], sums[allowed]

    def _tails(self, members: np.ndarray, least: int) -> Iterator[tuple[Condition, np.ndarray]]:
        """Thresholds that leave a few of these rows at either end of a column, and what each would flag."""
        features = with_codes_apart(self._training).features
        most = self._limits.max_flagged * len(members)
        sizes = np.linspace(least, max(most, least), _CUTS_IN_A_TAIL).astype(int)
        for column, cells in zip(features.columns, features.matrix, strict=True):
            rows = np.flatnonzero(members & ~np.isnan(cells) & (not column.categorical))
            for sign in (1, -1):
                order = rows[np.argsort(sign * cells[rows], kind="stable")]
                values, sums = cells[order], self._operating.by_row[order].cumsum(axis=0)
                ends = np.flatnonzero(values[1:] != values[:-1])
                for end in np.unique(ends[(ends.searchsorted(sizes) - 1).clip(min=0)] if len(ends) else ends):
                    if end + 1 >= least:
                        cut = float(values[end] / 2 + values[end + 1] / 2)
                        yield Threshold(column.name, "<=" if sign > 0 else ">", cut), sums[end]


def _sums_where_met(features: YesNo, values: np.ndarray) -> np.ndarray:
    """By feature, about the sum of its rows' values. Each binary digit is a set of rows, which is quick to count."""
    unit = (values.max() or 1) / (2**_BINARY_DIGITS - 1)
    whole, digits = np.rint(values / unit).astype(np.int32), 1 << np.arange(_BINARY_DIGITS)
    return unit * digits @ features.count([features.pack(whole & digit > 0) for digit in digits]).sum(axis=2)
