"""The steps that fold one round of trees into the list: combine and cover, generalise, thin, and score.

A rule's *tally* on some rows is how many of them meet it, their weight, and the weight of those of its class.
In kernels, `tallies` is (rules or pairs, 3), `members` is (rules, words), and any other set of rows is (words,).
`vectors` and `conditions` are as in `RuleArrays`, or one line of them; `labels` has a class for each rule or pair.
"""

import math
from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel, lowest_bit, popcount
from rulefront.learners.rulecosi.leaves import Round, RowWords, RuleArrays
from rulefront.learners.weights import WEIGHT_UNIT

COVERED, WEIGHT, CORRECT = range(3)


class Minima(NamedTuple):
    """An acceptable rule has at least `rows` rows and a confidence above `confidence`."""

    rows: int
    confidence: float


@kernel
def combine_and_cover(
    rules: RuleArrays, members: np.ndarray, trees: Round, rows: RowWords, limits: Minima
) -> RuleArrays:
    """Pair each rule, whose rows are `members`, with each leaf, and select pairs until none is acceptable.

    A tree's leaves share out a rule's rows, so one walk over those rows tallies all its pairs, and a second,
    as rows get covered, takes them back. No pair needs a bitset until it is selected.
    """
    leaves = trees.leaves
    labels = _pair_labels(rules.vectors, leaves.vectors)
    tallies = np.zeros((len(labels), 3), dtype=np.int64)
    uncovered = rows.meeting[-1].copy()
    _tally_pairs(tallies, labels, members, trees.reached, rows, uncovered, np.int64(1))
    pairs = _acceptable_pairs(tallies, _labels(rules.vectors), _labels(leaves.vectors), limits)
    padding = len(rows.meeting) - 1
    conditions = np.empty((len(pairs), rules.conditions.shape[1] + leaves.conditions.shape[1]), dtype=np.int64)
    alive = np.empty(len(pairs), dtype=np.int64)
    for candidate, pair in enumerate(pairs):
        alive[candidate] = candidate
        rule, leaf = divmod(pair, len(leaves.vectors))
        _unite(rules.conditions[rule], leaves.conditions[leaf], padding, conditions[candidate])

    selected = np.empty(len(pairs), dtype=np.int64)
    vectors = np.empty((len(pairs), rules.vectors.shape[1]))
    caught = np.empty(len(uncovered), dtype=np.uint64)
    count = 0
    while True:
        best, alive = _best_candidate(alive, pairs, tallies, conditions, padding, limits)
        if best < 0:
            return _take(RuleArrays(conditions, vectors), selected[:count], padding)
        selected[count] = best
        count += 1
        rule, leaf = divmod(pairs[best], len(leaves.vectors))
        for label in range(vectors.shape[1]):
            vectors[best, label] = (rules.vectors[rule, label] + leaves.vectors[leaf, label]) / 2
        _intersect(conditions[best], rows.meeting, caught)
        for word in range(len(caught)):
            caught[word] &= uncovered[word]
            uncovered[word] ^= caught[word]
        _tally_pairs(tallies, labels, members, trees.reached, rows, caught, np.int64(-1))


@kernel
def generalise_and_thin(rules: RuleArrays, rows: RowWords, limits: Minima, z: float) -> RuleArrays:
    """Shorten each rule, keep those that stay acceptable on the rows still uncovered, and sort by precedence."""
    padding = len(rows.meeting) - 1
    conditions, labels = rules.conditions.copy(), _labels(rules.vectors)
    tallies = np.zeros((len(labels), 3), dtype=np.int64)
    uncovered = rows.meeting[-1].copy()
    met = np.empty(len(uncovered), dtype=np.uint64)
    kept = np.empty(len(labels), dtype=np.int64)
    count = 0
    for rule, label in enumerate(labels):
        _generalise(conditions[rule], label, rows, z)
        _intersect(conditions[rule], rows.meeting, met)
        if conditions[rule, 0] == padding or not _acceptable(*_tally(met, rows.meeting[-1], label, rows), limits):
            continue
        covered, weight, correct = _tally(met, uncovered, label, rows)
        if not _acceptable(covered, weight, correct, limits):
            continue
        tallies[rule, COVERED], tallies[rule, CORRECT] = covered, correct
        for word in range(len(met)):
            uncovered[word] &= ~met[word]
        place = count
        while place:
            above = kept[place - 1]
            if not _precedes(tallies[rule], conditions[rule], tallies[above], conditions[above], padding):
                break
            kept[place] = above
            place -= 1
        kept[place] = rule
        count += 1
    return _take(RuleArrays(conditions, rules.vectors), kept[:count], padding)


@kernel
def apply_list(rules: RuleArrays, rows: RowWords) -> tuple[np.ndarray, np.ndarray, int]:
    """The rows that meet each rule, the list's weighted confusion matrix (true, predicted), and its default class."""
    classes = rules.vectors.shape[1]
    members = np.empty((len(rules.vectors), rows.meeting.shape[1]), dtype=np.uint64)
    confusion = np.zeros((classes, classes), dtype=np.int64)
    uncovered = rows.meeting[-1].copy()
    for rule, label in enumerate(_labels(rules.vectors)):
        _intersect(rules.conditions[rule], rows.meeting, members[rule])
        for word in range(len(uncovered)):
            caught = members[rule, word] & uncovered[word]
            confusion[rows.word_class[word], label] += popcount(caught) * rows.word_weight[word]
            uncovered[word] ^= caught
    left = np.zeros(classes, dtype=np.int64)
    overall = np.zeros(classes, dtype=np.int64)
    for word in range(len(uncovered)):
        left[rows.word_class[word]] += popcount(uncovered[word]) * rows.word_weight[word]
        overall[rows.word_class[word]] += popcount(rows.meeting[-1, word]) * rows.word_weight[word]
    default = commonest = 0
    for label in range(classes):
        default = label if left[label] > left[default] else default
        commonest = label if overall[label] > overall[commonest] else commonest
    for label in range(classes):
        confusion[label, default] += left[label]
    return members, confusion, default if left[default] else commonest


@kernel
def _labels(vectors: np.ndarray) -> np.ndarray:
    """The class of each of `vectors` (rules, classes)."""
    labels = np.zeros(len(vectors), dtype=np.int64)
    for rule in range(len(vectors)):
        for label in range(vectors.shape[1]):
            if vectors[rule, label] > vectors[rule, labels[rule]]:
                labels[rule] = label
    return labels


@kernel
def _pair_labels(rule_vectors: np.ndarray, leaf_vectors: np.ndarray) -> np.ndarray:
    """The class of each pair, which is numbered rule × leaves + leaf."""
    labels = np.zeros(len(rule_vectors) * len(leaf_vectors), dtype=np.int64)
    for rule in range(len(rule_vectors)):
        for leaf in range(len(leaf_vectors)):
            largest = -1.0
            for label in range(rule_vectors.shape[1]):
                total = rule_vectors[rule, label] + leaf_vectors[leaf, label]
                if total > largest:
                    largest, labels[rule * len(leaf_vectors) + leaf] = total, label
    return labels


@kernel
def _tally_pairs(
    tallies: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
    reached: np.ndarray,
    rows: RowWords,
    among: np.ndarray,
    sign: np.int64,
) -> None:
    """Add the rows `among` to the tallies of the pairs that they meet, or with sign -1 take them back."""
    leaves = len(labels) // len(members)
    for word in range(len(among)):
        if not among[word]:
            continue
        label, weight = rows.word_class[word], sign * rows.word_weight[word]
        for tree in range(len(reached)):
            for rule in range(len(members)):
                bits = members[rule, word] & among[word]
                while bits:
                    pair = rule * leaves + reached[tree, 64 * word + lowest_bit(bits)]
                    bits &= bits - np.uint64(1)
                    tallies[pair, COVERED] += sign
                    tallies[pair, WEIGHT] += weight
                    tallies[pair, CORRECT] += weight * (labels[pair] == label)


@kernel
def _acceptable_pairs(
    tallies: np.ndarray, rule_labels: np.ndarray, leaf_labels: np.ndarray, limits: Minima
) -> np.ndarray:
    """In the order that settles full ties: by the rule's class, the leaf's class, the rule, the leaf."""
    classes = 0
    for label in leaf_labels:
        classes = max(classes, label + 1)
    for label in rule_labels:
        classes = max(classes, label + 1)
    groups = np.full(len(tallies), -1)
    starts = np.zeros(classes * classes + 1, dtype=np.int64)
    for pair in range(len(tallies)):
        if _acceptable(tallies[pair, COVERED], tallies[pair, WEIGHT], tallies[pair, CORRECT], limits):
            rule, leaf = divmod(pair, len(leaf_labels))
            groups[pair] = rule_labels[rule] * classes + leaf_labels[leaf]
            starts[groups[pair] + 1] += 1
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    pairs = np.empty(starts[-1], dtype=np.int64)
    for pair, group in enumerate(groups):
        if group >= 0:
            pairs[starts[group]] = pair
            starts[group] += 1
    return pairs


@kernel
def _best_candidate(
    alive: np.ndarray, pairs: np.ndarray, tallies: np.ndarray, conditions: np.ndarray, padding: int, limits: Minima
) -> tuple[int, np.ndarray]:
    """The acceptable candidate of highest precedence, or -1, and those of `alive` that still have enough rows."""
    best, most_correct, count = -1, 0, 0
    for candidate in alive:
        pair = pairs[candidate]
        covered, correct = tallies[pair, COVERED], tallies[pair, CORRECT]
        if covered < limits.rows:
            continue
        alive[count] = candidate
        count += 1
        if correct < most_correct or not _acceptable(covered, tallies[pair, WEIGHT], correct, limits):
            continue
        if best < 0 or _precedes(tallies[pair], conditions[candidate], tallies[pairs[best]], conditions[best], padding):
            best, most_correct = candidate, correct
    return best, alive[:count]


@kernel
def _acceptable(covered: int, weight: int, correct: int, limits: Minima) -> bool:
    return covered >= limits.rows and correct / weight > limits.confidence


@kernel
def _precedes(tally: np.ndarray, own: np.ndarray, rival_tally: np.ndarray, rival: np.ndarray, padding: int) -> bool:
    """More weight right comes first, then more rows, more conditions, and the earlier conditions."""
    if tally[CORRECT] != rival_tally[CORRECT]:
        return tally[CORRECT] > rival_tally[CORRECT]
    if tally[COVERED] != rival_tally[COVERED]:
        return tally[COVERED] > rival_tally[COVERED]
    difference = 0
    for place in range(len(own)):
        if own[place] == padding or rival[place] == padding:
            if own[place] != rival[place]:
                return rival[place] == padding
            break
        if difference == 0:
            difference = own[place] - rival[place]
    return difference < 0


@kernel
def _unite(first: np.ndarray, second: np.ndarray, padding: int, union: np.ndarray) -> None:
    """Merge two ascending, padded lines of conditions into `union`, which is as long as both."""
    in_first = in_second = 0
    for place in range(len(union)):
        from_first = first[in_first] if in_first < len(first) else padding
        from_second = second[in_second] if in_second < len(second) else padding
        union[place] = min(from_first, from_second)
        in_first += from_first <= from_second
        in_second += from_second <= from_first


@kernel
def _intersect(conditions: np.ndarray, meeting: np.ndarray, met: np.ndarray) -> None:
    """Fill `met` (words,) with the rows that meet a line of conditions."""
    for word in range(len(met)):
        met[word] = meeting[-1, word]
    for condition in conditions:
        if condition < len(meeting) - 1:
            for word in range(len(met)):
                met[word] &= meeting[condition, word]


@kernel
def _tally(met: np.ndarray, among: np.ndarray, label: int, rows: RowWords) -> tuple[int, int, int]:
    """The tally of the rows in both `met` and `among` (words,)."""
    covered = weight = correct = 0
    for word in range(len(met)):
        count = popcount(met[word] & among[word])
        covered += count
        weight += count * rows.word_weight[word]
        correct += count * rows.word_weight[word] if rows.word_class[word] == label else 0
    return covered, weight, correct


@kernel
def _generalise(conditions: np.ndarray, label: int, rows: RowWords, z: float) -> None:
    """Remove, one at a time and in place, the conditions without which the pessimistic error is no greater."""
    meeting, word_class, word_weight = rows
    padding = len(meeting) - 1
    met, nearly = meeting[padding].copy(), meeting[padding].copy()
    length = 0
    for condition in conditions:
        length += condition != padding
    while length:
        # `nearly` gets the rows that fail at most one condition: removing it adds those of them that fail it.
        for word in range(len(met)):
            met[word] = nearly[word] = meeting[padding, word]
        for place in range(length):
            condition = conditions[place]
            for word in range(len(met)):
                nearly[word] = met[word] | (nearly[word] & meeting[condition, word])
                met[word] &= meeting[condition, word]
        _, weight, correct = _tally(met, met, label, rows)
        present = _upper_error(weight, correct, z)
        weakest, lowest = 0, math.inf
        for place in range(length):
            condition, more_weight, more_correct = conditions[place], 0, 0
            for word in range(len(met)):
                added = popcount(nearly[word] & ~meeting[condition, word]) * word_weight[word]
                more_weight += added
                more_correct += added if word_class[word] == label else 0
            error = _upper_error(weight + more_weight, correct + more_correct, z) if more_weight else present
            if error < lowest:
                weakest, lowest = place, error
        if lowest > present:
            return
        length -= 1
        for place in range(weakest, length):
            conditions[place] = conditions[place + 1]
        conditions[length] = padding


@kernel
def _upper_error(weight: int, correct: int, z: float) -> float:
    """The upper Wilson limit of the error rate."""
    if correct == 0:
        return 1.0
    size, error = weight / WEIGHT_UNIT, 1 - correct / weight
    spread = z * math.sqrt(error * (1 - error) / size + z * z / (4 * size * size))
    return (error + z * z / (2 * size) + spread) / (1 + z * z / size)


@kernel
def _take(rules: RuleArrays, chosen: np.ndarray, padding: int) -> RuleArrays:
    """The chosen rules, with no more padding than the longest needs."""
    width = 0
    for rule in chosen:
        while width < rules.conditions.shape[1] and rules.conditions[rule, width] != padding:
            width += 1
    conditions = np.empty((len(chosen), width), dtype=np.int64)
    vectors = np.empty((len(chosen), rules.vectors.shape[1]))
    for index, rule in enumerate(chosen):
        for place in range(width):
            conditions[index, place] = rules.conditions[rule, place]
        for label in range(vectors.shape[1]):
            vectors[index, label] = rules.vectors[rule, label]
    return RuleArrays(conditions, vectors)
