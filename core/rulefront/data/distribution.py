"""How a column's values are spread, in enough detail to see a shift and too little to show a row."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rulefront.data.labels import as_text
from rulefront.data.spellings import fold

_MOST_BINS, _ROWS_IN_A_BIN, _ROWS_FOR_EDGES = 10, 10, 20_000


@dataclass(frozen=True)
class Distribution:
    """A numeric column has the `counts` up to each of its `edges` and above the last, all within its `span`.
    Its special codes are counted apart, as `categories`.

    A categorical one has the count of each of its common `categories`, and of the `others` together. Those are known
    by their `digests` alone, or not at all (None) if they are very many. `lone` values occurred once.
    """

    gaps: int = 0
    edges: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()
    span: tuple[float, ...] = ()
    categories: Mapping[str, int] = field(default_factory=dict)
    others: int = 0
    digests: frozenset[str] | None = frozenset()
    lone: int = 0

    def __post_init__(self) -> None:
        binned = len(self.counts) == len(self.edges) + 1 and len(self.span) == 2
        if (self.counts or self.edges or self.span) and not (binned and list(self.edges) == sorted(self.edges)):
            raise ValueError("the bins do not fit their edges")

    @staticmethod
    def of_numbers(cells: np.ndarray, codes: Iterable[float] = ()) -> "Distribution":
        if codes := sorted(codes):
            return replace(Distribution.of_numbers(cells[~np.isin(cells, codes)]), categories=code_counts(cells, codes))
        numbers = cells[~np.isnan(cells)]
        if len(numbers) == 0:
            return Distribution(len(cells))
        edges = _edges(numbers)
        counts = tuple(binned(numbers, edges).tolist())
        return Distribution(len(cells) - len(numbers), edges, counts, _span(float(numbers.min()), float(numbers.max())))

    @staticmethod
    def of_categories(counts: Mapping[str, int], gaps: int, named: Iterable[str], most_digests: int) -> "Distribution":
        shown = {value: counts[value] for value in sorted(named) if value in counts}
        rest = [value for value in counts if value not in shown]
        return Distribution(
            gaps,
            categories=shown,
            others=sum(counts[value] for value in rest),
            digests=frozenset(map(digest, rest)) if len(rest) <= most_digests else None,
            lone=sum(count == 1 for count in counts.values()),
        )

    def is_new(self, value: str) -> bool:
        return value not in self.categories and self.digests is not None and digest(value) not in self.digests


def code_counts(cells: np.ndarray, codes: Iterable[float]) -> dict[str, int]:
    return {as_text(code): int(np.count_nonzero(cells == code)) for code in codes}


def binned(numbers: np.ndarray, edges: tuple[float, ...]) -> np.ndarray:
    return np.diff([0, *(np.count_nonzero(numbers <= edge) for edge in edges), len(numbers)])


def digest(value: str) -> str:
    """Short enough that countless texts share it, and long enough to tell a new value from the known ones."""
    return hashlib.sha256(fold(value).encode(errors="surrogatepass")).hexdigest()[:6]


def _edges(numbers: np.ndarray) -> tuple[float, ...]:
    """Bins of about equal size. A value that fills many rows, as 0 often does, leaves the others their bins."""
    if len(numbers) > _ROWS_FOR_EDGES:
        numbers = np.random.default_rng(0).choice(numbers, _ROWS_FOR_EDGES)
    values, counts = np.unique(numbers, return_counts=True)
    rest = len(numbers) - counts.max()
    weights = np.cumsum(np.minimum(counts, max(rest // (_MOST_BINS - 1), 1)))
    bins = min(_MOST_BINS, len(numbers) // _ROWS_IN_A_BIN)
    places = set(np.searchsorted(weights, weights[-1] * np.arange(1, bins) / max(bins, 1)).tolist())
    if len(values) <= _MOST_BINS:
        places = set(range(len(values)))
    elif counts.max() >= len(numbers) / _MOST_BINS:
        places |= {int(counts.argmax()) - 1, int(counts.argmax())}
    edges, below, reached = [], np.cumsum(counts), 0
    for place in sorted(places):
        if place >= 0 and min(below[place] - reached, len(numbers) - below[place]) >= _ROWS_IN_A_BIN / 2:
            edges.append(_between(float(values[place]), float(values[place + 1])))
            reached = below[place]
    return tuple(edges)


def _between(low: float, high: float) -> float:
    """A short number near the middle, which is no row's own."""
    half = high / 2 - low / 2
    return round(low + half, math.ceil(-math.log10(half))) if half else low


def _span(low: float, high: float) -> tuple[float, float]:
    """Rounded outwards to one digit, since the extremes are single rows' values."""
    width = high - low or abs(high) or 1.0
    if not 1e-300 < width < 1e300 or max(-low, high) > 1e300:
        return low, high
    digits = -math.floor(math.log10(width))
    step = 10.0**-digits
    below, above = round(math.floor(low / step) * step, digits), round(math.ceil(high / step) * step, digits)
    return min(below, low) + 0.0, max(above, high) + 0.0
