"""One column of new rows, held against what it was in training."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rulefront.data.distribution import Distribution, binned, code_counts
from rulefront.data.features import Features
from rulefront.data.labels import as_text
from rulefront.data.notation import typical_size
from rulefront.data.wording import counted
from rulefront.errors import listing
from rulefront.model.describing import category_counts
from rulefront.model.evidence import deviations, limit, psi, rank_deviation
from rulefront.rules.conditions import numbers_of
from rulefront.rules.model_schema import ColumnRecord

# In a large file any change is beyond chance, so it must also be this large.
LEAST_PSI, LEAST_SHARE, _LEAST_NEW = 0.1, 0.02, 0.005
_VALUES_SHOWN = 10
_TESTS_OF_A_COLUMN = 4


@dataclass(frozen=True)
class ShareShift:
    """A share of the training rows, and of the new ones."""

    name: str
    before: float
    now: float
    alert: bool = False


@dataclass(frozen=True)
class ColumnShift:
    """`findings` say why there is an `alert`. `new_rows` hold a category that no training row had, or a number
    outside their span, and `new_values` counts the commonest such categories.
    """

    name: str
    psi: float
    alert: bool
    tested: bool
    gaps_before: float
    gaps_now: float
    new_rows: int
    new_values: dict[str, int]
    bins: list[ShareShift]
    findings: list[str]


@dataclass(frozen=True)
class _Tally:
    """The filled cells by bin. `moved` is the finding, if the bins differ by more than chance."""

    names: list[str]
    before: np.ndarray
    now: np.ndarray
    moved: str | None
    new_rows: int
    new_values: dict[str, int]


def column_shift(name: str, record: ColumnRecord, features: Features, tested: bool, chance: float) -> ColumnShift:
    """`chance` is that of an alert if nothing has changed."""
    spread, chance = record.training, chance / _TESTS_OF_A_COLUMN
    numeric = record.profile.kind == "numeric"
    tally = (_numbers if numeric else _categories)(name, record, features, chance)
    filled_before, filled = int(tally.before.sum()), int(tally.now.sum())
    rows_before, rows = filled_before + spread.gaps, len(features)
    before, now = np.append(tally.before, spread.gaps), np.append(tally.now, rows - filled)
    shares = zip([*tally.names, "missing"], (before / max(rows_before, 1)).tolist(), (now / rows).tolist(), strict=True)
    bins = [ShareShift(*share) for share in shares]
    gaps, findings = bins[-1], []
    beyond = abs(deviations(spread.gaps, rows_before, rows - filled, rows)[0]) > limit(chance)
    if beyond and abs(gaps.now - gaps.before) >= LEAST_SHARE:
        findings.append(f"{gaps.now:.1%} of it is missing, against {gaps.before:.1%} in training")
    if tally.moved:
        findings.append(tally.moved)
    # New values are to be expected as often as training met a value once (Good and Turing), or at its two ends.
    # That count varies about twice as much as a plain one.
    usual = min(2 if numeric else spread.lone, filled_before)
    surprising = deviations(usual / 2, filled_before / 2, tally.new_rows, filled)[0] > limit(2 * chance)
    if surprising and tally.new_rows / filled - usual / filled_before >= _LEAST_NEW:
        what = "outside the range of the training rows" if numeric else f"new, such as {listing(tally.new_values, 3)}"
        findings.append(f"{tally.new_rows / filled:.1%} of its values are {what}")
    used = [share for share in bins if share.before or share.now]
    figures = (gaps.before, gaps.now, tally.new_rows, tally.new_values, used, findings)
    return ColumnShift(name, psi(before, now), bool(findings), tested, *figures)


def unseen_notice(column: ColumnShift) -> str:
    values = ", ".join(f'"{value}" ({count:,})' for value, count in column.new_values.items())
    more = ", ..." if sum(column.new_values.values()) < column.new_rows else ""
    return f'"{column.name}" has {counted(column.new_rows, "row")} with a value unseen in training: {values}{more}.'


def _numbers(name: str, record: ColumnRecord, features: Features, chance: float) -> _Tally:
    spread, cells = record.training, numbers_of(features.codes_as_numbers, name)
    codes = record.profile.notation.codes
    numbers = cells[~np.isnan(cells) & ~np.isin(cells, codes)]
    before, now = np.array(spread.counts or [0]), binned(numbers, spread.edges)
    moved, usual = None, int(before.argmax())
    # One value may fill most rows, as 0 often does. A change in the others is then lost unless they are taken alone.
    rest = np.delete(before, usual), np.delete(now, usual)
    in_the_rest = before[usual] > before.sum() / 3 and rest[1].sum() >= _LEAST_NEW * len(numbers)
    if _bins_differ(before, now, chance / 2) or (in_the_rest and _bins_differ(*rest, chance / 2)):
        size = float(f"{typical_size(numbers):.2g}")
        sizes = f" (typically {size:,.10g} now, and {record.profile.size:,.10g} in training)"
        moved = "its values have shifted" + sizes * (size != record.profile.size and spread.span[0] >= 0 and not codes)
    outside = np.count_nonzero((numbers < spread.span[0]) | (numbers > spread.span[1])) if spread.span else 0
    coded, names = code_counts(cells, codes), _bin_names(spread)
    before = np.array([*before, *(spread.categories.get(code, 0) for code in coded)])
    now = np.array([*now, *coded.values()])
    findings = [moved] if moved else []
    for code, old, new in zip(coded, before[len(names) :], now[len(names) :], strict=True):
        shares = new / max(now.sum(), 1), old / max(before.sum(), 1)
        beyond = abs(deviations(old, before.sum(), new, now.sum())[0]) > limit(chance / len(coded))
        if beyond and abs(shares[0] - shares[1]) >= LEAST_SHARE:
            findings.append(f"the code {code} is {shares[0]:.1%} of its values, against {shares[1]:.1%} in training")
    return _Tally([*names, *(f"code {code}" for code in coded)], before, now, "; ".join(findings), int(outside), {})


def _bins_differ(before: np.ndarray, now: np.ndarray, chance: float) -> bool:
    """Judged by each bin, by all bins up to each edge, and by the ranks."""
    if psi(before, now) < LEAST_PSI:
        return False
    counts = [np.concatenate([sample, np.cumsum(sample)[1:-2]]) for sample in (before, now)]
    largest = np.abs(deviations(counts[0], before.sum(), counts[1], now.sum())).max()
    return bool(largest > limit(chance / len(counts[0])) or abs(rank_deviation(before, now)) > limit(chance))


def _bin_names(spread: Distribution) -> list[str]:
    edges = [as_text(edge) for edge in spread.edges]
    between = [f"{low} to {high}" for low, high in pairwise(edges)]
    return [f"up to {edges[0]}", *between, f"over {edges[-1]}"] if edges else ["any number"]


def _categories(name: str, record: ColumnRecord, features: Features, chance: float) -> _Tally:
    spread, written = record.training, category_counts(features, name)[0]
    counts: Counter[str] = Counter()
    # A frame may hold the codes as numbers.
    for value, count in zip(record.profile.spelled(list(written)), written.values(), strict=True):
        if value is not None:
            counts[value] += count
    new = Counter({value: count for value, count in counts.items() if spread.is_new(value)})
    names, common = list(spread.categories), [counts[value] for value in spread.categories]
    before = np.array([*spread.categories.values(), spread.others, 0])
    now = np.array([*common, counts.total() - sum(common) - new.total(), new.total()])
    # The common values were chosen for their counts from all the values, so each of those is a try.
    tries = len(names) + (spread.others if spread.digests is None else len(spread.digests))
    apart = np.abs(deviations(before[:-2], before.sum(), common, now.sum()))
    moved = None
    if names and psi(before, now) >= LEAST_PSI and apart.max() > limit(chance / tries):
        most = int(apart.argmax())
        shares = now[most] / now.sum(), before[most] / before.sum()
        moved = f'"{names[most]}" is {shares[0]:.1%} of its values, against {shares[1]:.1%} in training'
    return _Tally(
        [*names, "rare values", "new values"], before, now, moved, new.total(), dict(new.most_common(_VALUES_SHOWN))
    )
