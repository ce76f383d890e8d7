"""Making a tree's amounts monotone, whatever its shape."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import nnls

from rulefront.rules.conditions import Condition, without_needless_gaps
from rulefront.rules.regions import EVERYTHING, Interval, RuleBox, box_of, intersection, is_empty

Path = tuple[Condition, ...]


def in_order(paths: Sequence[Path], means: np.ndarray, sizes: np.ndarray, directions: Mapping[str, int]) -> np.ndarray:
    """The amounts nearest to the leaves' means under which no row moves against a direction (isotonic regression)."""
    boxes, demands = [box_of(path) or {} for path in paths], []
    for first, second in combinations(range(len(paths)), 2):
        if sign := _rise(boxes[first], boxes[second], directions):
            demands.append(np.zeros(len(paths)))
            demands[-1][[first, second]] = -sign, sign
    if not demands:
        return means
    # The dual problem: how hard each demand pushes.
    matrix, roots = np.transpose(demands), np.sqrt(sizes / sizes.mean())
    pushes = nnls(matrix / roots[:, None], -roots * means, maxiter=50 * len(demands))[0]
    return (means + matrix @ pushes / roots**2).round(9)


def _rise(first: RuleBox, second: RuleBox, directions: Mapping[str, int]) -> int:
    """1 if the second leaf's amount must be at least the first's, -1 if at most, and 0 if they are free."""
    apart = [name for name in first if is_empty(intersection(first[name], second.get(name, EVERYTHING)))]
    if len(apart) != 1 or apart[0] not in directions:
        return 0
    below, above = first[apart[0]], second[apart[0]]
    if not isinstance(below, Interval) or not isinstance(above, Interval) or below.no_values or above.no_values:
        return 0
    return directions[apart[0]] * (1 if below.low < above.low else -1)


def with_needed_gaps(path: Path, gaps: frozenset[str], directions: Mapping[str, int]) -> Path:
    """Below a monotone test, blanks keep their way. Left to the fallback, they could go against the direction."""
    kept, above = [], set[str]()
    for condition in path:
        kept.append(condition if above - {condition.column} else without_needless_gaps(condition, gaps))
        above |= {condition.column} & directions.keys()
    return tuple(kept)
