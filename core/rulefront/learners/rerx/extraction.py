"""The recursion: a tree for the rows at hand, and a new level for each rule that is large and inaccurate."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rulefront.learners.c45.paths import LeafPath, LeafRule
from rulefront.learners.finishing import Draft
from rulefront.learners.rerx import notes
from rulefront.learners.rerx.levels import NETWORK_ROWS, Levels
from rulefront.learners.rerx.network import Recipe
from rulefront.learners.rerx.trees import Survivors, TreeSettings

# A dead ReLU unit is bad luck, so the top level gets further tries.
_ATTEMPTS = 3
# The smaller class may lead in no branch of the least size, so smaller ones are tried before giving up.
_BRANCH_DIVISORS = (1, 2, 4)


class _LevelTree(NamedTuple):
    leaves: list[LeafRule]
    refinable: bool
    columns: tuple[int, ...]


@dataclass
class Extraction:
    """One fit."""

    levels: Levels
    recipe: Recipe
    auc_loss: float
    tree_settings: TreeSettings
    refine_coverage: float
    refine_error: float
    _notes: list[str] = field(default_factory=list, init=False)

    def draft(self) -> Draft:
        tree = self._top_tree()
        if tree is None:
            return Draft("tree", [((), self.levels.training.majority)], [notes.NO_TREE])
        rules = list(self._refine((), tree))
        if len(rules) == len(tree.leaves):
            self._notes.append(notes.NOTHING_REFINED)
        if self.levels.fitting.bits.bit_count() > NETWORK_ROWS:
            self._notes.append(notes.SAMPLED)
        if not self.levels.training.as_published and (plain := self._plainly_better(rules)):
            rules, self._notes = plain, [notes.NETWORK_MISLED]
        return Draft("tree", self.levels.recoding.restored_rules(rules), self._notes)

    def _plainly_better(self, rules: list[LeafRule]) -> list[LeafRule] | None:
        """A small tree on all rows, if it halves the errors, or saves a tenth of them with no more rules.

        A small network blurs a sharp threshold and cannot see a code amid a range. The rows that would show either
        are then dropped as noise.
        """
        if not (errors := self._errors(rules)):
            return None
        most, better = 2 * max(len(rules), len(self.levels.training.classes)), []
        for rows in self.levels.by_kind:
            tree = rows.plain_rules(self.tree_settings)
            if 1 < len(tree) <= most and self._errors(tree) <= errors * (0.9 if len(tree) <= len(rules) else 0.5):
                better.append(tree)
        return min(better, key=self._errors, default=None)

    def _errors(self, rules: list[LeafRule]) -> float:
        training = self.levels.training
        right = sum(training.strata.weight_in(label, training.rows.meeting_all(path)) for path, label in rules)
        return round(training.strata.class_totals.sum() - right, 6)

    def _top_tree(self) -> _LevelTree | None:
        levels = self.levels
        for attempt in range(_ATTEMPTS):
            if tree := self._level((), levels.columns, attempt):
                self._notes.append(notes.pruned(levels.names(levels.columns), levels.names(tree.columns)))
                if attempt:
                    self._notes.append(notes.restarted(attempt))
                return tree
        self._notes.append(notes.NO_NETWORK)
        for divisor in _BRANCH_DIVISORS:
            if tree := _tree(levels.unfiltered, self.tree_settings.finer(divisor)):
                if divisor > 1:
                    self._notes.append(notes.smaller_branches(divisor))
                return tree
        return None

    def _level(self, path: LeafPath, columns: tuple[int, ...], attempt: int = 0) -> _LevelTree | None:
        level = self.levels.level(path, columns, self.recipe, attempt)
        if level.constant:
            return None
        survivors = self.levels.survivors(level, level.curve.zeroed_within(self.auc_loss))
        return _tree(survivors, self.tree_settings) if survivors else None

    def _refine(self, above: LeafPath, tree: _LevelTree) -> Iterator[LeafRule]:
        features = self.levels.training.features
        for conditions, label in tree.leaves:
            path, tested = (*above, *conditions), {features.positions[condition.column] for condition in conditions}
            columns = tuple(column for column in tree.columns if column not in tested)
            weakness = self._weakness(path, label) if tree.refinable and columns else None
            if weakness is None:
                yield path, label
            elif subtree := self._level(path, columns):
                text, kept = self.levels.text(path), self.levels.names(subtree.columns)
                self._notes.append(notes.refined(text, *weakness, kept, len(subtree.leaves)))
                yield from self._refine(path, subtree)
            else:
                self._notes.append(notes.not_refined(self.levels.text(path), *weakness))
                yield path, label

    def _weakness(self, path: LeafPath, label: int) -> tuple[float, float] | None:
        """A rule's coverage and weighted error rate, if both call for refining it."""
        training, fitting = self.levels.training, self.levels.fitting
        covered = fitting.meeting(path).bits
        coverage = covered.bit_count() / fitting.bits.bit_count()
        if coverage <= self.refine_coverage:
            return None
        totals = training.weigh(covered)
        error = float((totals.sum() - totals[label]) / totals.sum())
        return (coverage, error) if error > self.refine_error else None


def _tree(survivors: Survivors, settings: TreeSettings) -> _LevelTree | None:
    leaves, refinable = survivors.rules(settings)
    return _LevelTree(leaves, refinable, survivors.columns) if len(leaves) > 1 else None
