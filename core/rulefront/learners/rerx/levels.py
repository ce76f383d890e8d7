"""One level of the recursion up to its tree: a network for some rows, and what its pruning leaves of them."""

import zlib
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from rulefront.learners.c45.paths import LeafPath
from rulefront.learners.recoding import Recoding
from rulefront.learners.rerx.inputs import Encoder
from rulefront.learners.rerx.network import EncodedRows, Recipe, train
from rulefront.learners.rerx.pruning import PruningCurve, roc_auc
from rulefront.learners.rerx.trees import Survivors
from rulefront.learners.training import Training
from rulefront.learners.weights import sample_by_class
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.bitsets import to_bits, to_mask
from rulefront.rules.conditions import without_needless_gaps
from rulefront.rules.text_writer import premises_text

# A network of a few units learns no more from further rows.
NETWORK_ROWS = 20_000

_LEAST_ROWS = 10
_LEAST_SAMPLED_PER_CLASS = 200
_CELLS_KEPT = 10_000_000


class Subset(NamedTuple):
    """Some rows of a table, as a bitset."""

    table: LabelledRows
    bits: int

    def meeting(self, path: LeafPath) -> "Subset":
        return Subset(self.table, self.bits & self.table.rows.meeting_all(path))

    def numbers(self) -> np.ndarray:
        return np.flatnonzero(to_mask(self.bits, len(self.table)))


class Levels:
    """The levels of one training set. `level` and `survivors` remember the latest, for trials to share."""

    def __init__(self, training: Training, recoding: Recoding) -> None:
        self.training, self.recoding = training, recoding
        self.encoder = Encoder(training.features)
        everyone, validation = training.rows.everyone, training.validation
        set_aside = _every_tenth(training) if validation is None else 0
        self.fitting = Subset(training, everyone ^ set_aside)
        self.judging = (
            Subset(training, set_aside) if validation is None else Subset(validation, validation.rows.everyone)
        )
        self.columns = tuple(range(len(training.features.columns)))
        cells, width = training.features.matrix.size, len(self.columns)
        self.level = lru_cache(max(_CELLS_KEPT // min(cells, NETWORK_ROWS * width), 4))(partial(Level, self))
        self.survivors = lru_cache(max(_CELLS_KEPT // cells, 2))(self._survivors)

    def _survivors(self, level: "Level", zeroed: int) -> Survivors | None:
        """The rows that the pruned network gets right and the columns that it uses, unless too little is left."""
        rows, columns = level.left_by_pruning(zeroed)
        if len(rows) < _LEAST_ROWS or np.ptp(self.training.y[rows]) == 0:
            return None
        return Survivors(self.training, rows, columns)

    def names(self, columns: tuple[int, ...]) -> list[str]:
        """Of the user's columns behind these."""
        recast = self.training.features.columns
        return list(dict.fromkeys(self.recoding.source_of(recast[position].name) for position in columns))

    def text(self, path: LeafPath) -> str:
        with_gaps = self.training.features.with_gaps
        return premises_text(tuple(without_needless_gaps(each, with_gaps) for each in self.recoding.restored(path)))

    @cached_property
    def by_kind(self) -> list[Survivors]:
        """All rows, with the user's categorical columns and with the numeric ones. Gaps go with their column."""
        features, rows = self.training.features, np.arange(len(self.training))
        kinds = [features.column(self.recoding.source_of(column.name))[0].categorical for column in features.columns]
        columns = (tuple(c for c in self.columns if kinds[c] == kind) for kind in sorted(set(kinds), reverse=True))
        return [Survivors(self.training, rows, own) for own in columns]

    @cached_property
    def unfiltered(self) -> Survivors:
        return Survivors(self.training, np.arange(len(self.training)), self.columns)


class Level:
    """A network trained on the rows that meet `path`. Its outputs are the classes that occur among them."""

    def __init__(self, levels: Levels, path: LeafPath, columns: tuple[int, ...], recipe: Recipe, attempt: int) -> None:
        self._training, self._encoder, self._columns = levels.training, levels.encoder, columns
        self._rows = levels.fitting.meeting(path)
        rows = self._rows.numbers()
        self._classes = np.flatnonzero(np.bincount(self._training.y[rows]))
        # Seeded by what it is trained on, a network is the same whichever trial asks for it first.
        random = np.random.default_rng([self._training.seed % 2**32, attempt, zlib.crc32(rows.tobytes())])
        examples = self._examples(self._rows, random)
        judges = self._examples(levels.judging.meeting(path), random)
        if len(judges.y) < _LEAST_ROWS:
            judges = examples
        self._owners = self._encoder.owners(columns)
        network = train(examples, judges, len(self._owners), recipe, random)
        self.constant = np.ptp(network.probabilities(examples.inputs).argmax(axis=1)) == 0
        self.validation_auc = roc_auc(network.probabilities(judges.inputs), judges.y)
        self.curve = PruningCurve(network, examples)

    def left_by_pruning(self, zeroed: int) -> tuple[np.ndarray, tuple[int, ...]]:
        """The rows that the network still gets right without its `zeroed` smallest weights, and its columns."""
        network, rows, training = self.curve.pruned(zeroed), self._rows.numbers(), self._training
        right = []
        for block in np.array_split(rows, -(-len(rows) // NETWORK_ROWS)):
            outputs = network.probabilities(self._encoder.encode(training.features, block, self._columns))
            right.append(block[self._classes[outputs.argmax(axis=1)] == training.y[block]])
        used = self._owners[network.hidden[:, :-1].any(axis=0)]
        return np.concatenate(right), tuple(np.unique(used).tolist())

    def _examples(self, source: Subset, random: np.random.Generator) -> EncodedRows:
        """The rows of the network's classes; of too many, a sample that keeps each class and its total weight."""
        table, rows = source.table, source.numbers()
        training, total = self._training, max(len(rows), 1)
        rows = rows[np.isin(table.y[rows], self._classes)]
        y = self._classes.searchsorted(table.y[rows])
        sizes = np.bincount(y, minlength=len(self._classes))
        quotas = np.maximum(sizes * NETWORK_ROWS // total, _LEAST_SAMPLED_PER_CLASS)
        drawn, factors = sample_by_class(y, [q if q < n else None for q, n in zip(quotas, sizes, strict=True)], random)
        # Validation rows have no weights of their own.
        weights = (training.weights if table is training else training.strata.class_means[table.y])[rows[drawn]]
        inputs = self._encoder.encode(table.features, rows[drawn], self._columns)
        return EncodedRows(inputs, y[drawn], weights * factors)


def _every_tenth(training: Training) -> int:
    """The rows to set aside for early stopping: none, if a tenth would be too few to judge by."""
    tenth = np.arange(len(training)) % 10 == 9
    if tenth.sum() < _LEAST_ROWS:
        return 0
    if (2 * np.array(training.count(to_bits(tenth))) > training.class_sizes).any():
        # The classes come round in step with the tens, or one is tiny: count within each class instead.
        tenth[:] = False
        for label in range(len(training.classes)):
            tenth[np.flatnonzero(training.y == label)[9::10]] = True
    return to_bits(tenth)
