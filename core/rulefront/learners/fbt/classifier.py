"""FBT's parameters, and the stages that the trials of a search share."""

from dataclasses import dataclass

import numpy as np

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import SWITCH, Choice, Method, Whole, parameter
from rulefront.learners.fbt.boxes import joined, likely_boxes, row_boxes, without_repeats
from rulefront.learners.fbt.grid import Mesh
from rulefront.learners.fbt.selection import select_rounds
from rulefront.learners.fbt.tree import COARSE_UNIT, BoxTree
from rulefront.learners.finishing import Draft
from rulefront.learners.training import Training
from rulefront.learners.weights import whole_weights

_MOST_ROWS = 50_000
# Selection holds a score per round, row and class, and reads them all at every step.
_MOST_SELECTION_SCORES = 2**24
_FEWEST_SELECTION_ROWS = 1000


@dataclass(kw_only=True, repr=False, eq=False)
class FbtClassifier(Approximator):
    """Forest-Based Tree (Sagi and Rokach 2020, 2021): a tree fitted to an ensemble's boxes, not to rows."""

    method = Method(
        name="fbt",
        title="FBT",
        description="One decision tree that imitates the ensemble: good for seeing how the black box decides.",
        family="Ensemble approximators",
        space={
            "select_trees": SWITCH,
            "box_budget": Choice((0, 1000)),
            "box_per_row": Choice((True,)),
            "max_depth": Whole(1, 8),
        },
        paper_space={"select_trees": SWITCH, "max_depth": Whole(1, 10)},
        base="ensemble",
    )

    max_depth: int = parameter(4, "Most conditions per rule", "The depth of the tree.", Whole(1, 20))
    select_trees: bool = parameter(
        True, "Select trees", "Imitate only the ensemble's trees that improve its ranking of training rows.", SWITCH
    )
    min_forest_size: int = parameter(
        10, "Least forest size", "Selection keeps more trees (or boosting rounds) than this.", Whole(0, 100_000)
    )
    box_budget: int = parameter(
        1000, "Likely boxes", "How many of the ensemble's likeliest regions join those of the rows.", Whole(0, 100_000)
    )
    box_per_row: bool = parameter(
        False, "One box per row", "Count a region once for each training row in it, not just once.", SWITCH
    )

    def learn(self, training: Training) -> Draft:
        # In random order, so that any first part of the rows is a sample too.
        random = np.random.default_rng(training.seed)
        rows = training.shared("fbt rows", lambda: random.permutation(len(training))[:_MOST_ROWS])
        grid = training.shared("fbt grid", lambda: Mesh.of(training.forest, training.features, rows))
        notes = []
        if len(rows) < len(training):
            notes.append(f"The boxes come from a random sample of {len(rows):,} of the {len(training):,} rows.")
        forest = grid.forest
        rounds = all_rounds = tuple(np.unique(forest.tree_round).tolist())
        if self.select_trees:
            most = max(_MOST_SELECTION_SCORES // (len(rounds) * forest.classes), _FEWEST_SELECTION_ROWS)
            judges = rows[:most]
            rounds = training.shared(
                ("fbt rounds", self.min_forest_size), lambda: self._selected(training, grid, judges)
            )
            unit = "trees" if len(all_rounds) == len(forest.roots) else "rounds"
            sample = f", judged on a random sample of {len(judges):,} rows" if len(judges) < len(training) else ""
            notes.append(f"Selection kept {len(rounds)} of the ensemble's {len(all_rounds)} {unit}{sample}.")
        key = ("fbt tree", rounds, self.box_budget, self.box_per_row)
        tree = training.shared(key, lambda: self._tree(training, grid, rows, rounds))
        return Draft("tree", tree.rules(self.max_depth), notes)

    def _selected(self, training: Training, grid: Mesh, judges: np.ndarray) -> tuple[int, ...]:
        """`judges` are the first of the grid's rows."""
        y, weights = training.y[judges], whole_weights(training.weights[judges], COARSE_UNIT)
        return tuple(sorted(select_rounds(grid, np.arange(len(judges)), y, weights, self.min_forest_size)))

    def _tree(self, training: Training, grid: Mesh, rows: np.ndarray, rounds: tuple[int, ...]) -> BoxTree:
        trees = np.flatnonzero(np.isin(grid.forest.tree_round, rounds))
        boxes = training.shared(("fbt row boxes", rounds), lambda: row_boxes(grid, trees, training.weights[rows]))
        if not self.box_per_row:
            boxes = without_repeats(boxes)
        if self.box_budget:
            boxes = joined(likely_boxes(grid, trees, self.box_budget), boxes)
        return BoxTree(grid, trees, boxes)
