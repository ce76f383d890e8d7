"""New rows' amounts held against training: the mean that is given, and how far it is from the true ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.extremes import named_amounts, overwhelming
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.model.evidence import deviations, limit
from rulefront.reading.frames import read_like
from rulefront.reading.profiles import Profile
from rulefront.rules.amount_text import rough_text
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT
from rulefront.rules.model_schema import AmountPromise, AmountsGiven, ModelSchema

# In a large file any change is beyond chance, so it must also be this large: of the standard deviation of the amounts
# given, of the promised error, of the promised error again, and of all rows.
_LEAST_SHIFT, _LEAST_RISE, _LEAST_BIAS, _LEAST_FALL = 0.1, 0.1, 0.25, 0.05
# The standard deviation of absolute errors over their mean, if they are normal. A few rows may show less by luck.
_LEAST_VARIATION = 0.75
_TESTS_OF_AMOUNTS = 3
# A training figure flatters. For each unit of freedom a row, up to the most, new rows may raise the logarithm of the
# error and lower the share within range by so much. The rates are those seen on fresh rows of public tables.
_MOST_FITTED, _ERROR_BY_FIT, _RANGE_BY_FIT = 1.2, 1.25, 0.4


@dataclass(frozen=True)
class MeanShift:
    """The mean amount that the rules gave in training, and that they give now."""

    before: float
    now: float
    alert: bool

    def __str__(self) -> str:
        now, before = _told_apart(self.now, self.before)
        return f"The mean amount given is {now}, against {before} in training."

    @property
    def figures(self) -> dict[str, str]:
        now, before = _told_apart(self.now, self.before)
        return {f"mean amount given, against {before} in training": now}


@dataclass(frozen=True)
class Held:
    now: float
    promised: float
    alert: bool


@dataclass(frozen=True)
class AmountCheck:
    """On so many `rows` with a true amount, and as promised by the test or the training rows.

    `bias` is the mean of the true amounts less that of the given ones.
    """

    mae: Held
    bias: Held
    within_range: Held
    basis: str
    rows: int

    @property
    def alerts(self) -> list[str]:
        bias, promised = (_above_or_below(figure) for figure in (self.bias.now, self.bias.promised))
        found = (
            (self.mae, f"The error has grown. {self._error_line}"),
            (self.bias, f"On average the true amounts lie {bias} the given ones, against {promised} {self._where}."),
            (self.within_range, f"The ranges hold fewer rows. {self._range_line}"),
        )
        return [sentence for figure, sentence in found if figure.alert]

    @property
    def kept(self) -> list[str]:
        """Sentences on the figures that raise no alert."""
        lines = ((self.mae, self._error_line), (self.within_range, self._range_line))
        found = [line for figure, line in lines if not figure.alert]
        return found + ["New rows usually fall short of the training rows' figures."] * (self.basis == "training")

    @property
    def figures(self) -> dict[str, str]:
        mae, within = self.mae, self.within_range
        return {
            f"mean absolute error, against {rough_text(mae.promised)} {self._where}": rough_text(mae.now),
            f"within their range, against {within.promised:.1%} {self._where}": f"{within.now:.1%}",
        }

    @property
    def _where(self) -> str:
        return f"on the {self.basis} rows"

    @property
    def _error_line(self) -> str:
        now = f"{rough_text(self.mae.now)} on {counted(self.rows, 'row')} with a true amount"
        return f"The mean absolute error is {now}, against {rough_text(self.mae.promised)} {self._where}."

    @property
    def _range_line(self) -> str:
        within = self.within_range
        return f"{within.now:.1%} of the true amounts lie in their range, against {within.promised:.1%} {self._where}."


def mean_shift(before: AmountsGiven, rows_before: int, given: np.ndarray, chance: float) -> MeanShift:
    """`chance` is that of an alert if nothing has changed."""
    now = float(given.mean())
    # Taken around the old mean, so that a few rows of a rare, high amount widen the allowance as they move the mean.
    variance = max(before.deviation**2, float(((given - before.mean) ** 2).mean()))
    # The rules were shaped to the training rows, which therefore count half.
    error = math.sqrt(variance / len(given) + 2 * before.deviation**2 / rows_before)
    least = max(limit(chance) * error, _LEAST_SHIFT * before.deviation, 1e-9 * abs(now))
    return MeanShift(before.mean, now, abs(now - before.mean) > least)


def amount_check(
    schema: ModelSchema, amounts: np.ndarray, y: Any, freedom: float, chance: float, notices: list[str]
) -> AmountCheck | None:
    """`amounts` are those given with their ranges, and `freedom` is the room that the learner had to fit chance."""
    truth = _true_amounts(y, schema.target or "the target", schema.target_profile or Profile("numeric"), notices)
    if len(truth) != amounts.shape[1]:
        raise InputError(f"There are {amounts.shape[1]} rows and {len(truth)} true amounts; each row needs one.")
    known = ~np.isnan(truth)
    if not known.any():
        notices.append("No row has a true amount, so there is no score.")
        return None
    old, given = schema.baseline.amounts, schema.baseline.given
    new = AmountPromise.of("test", amounts[:, known], truth[known])
    assert old is not None and given is not None
    chance /= _TESTS_OF_AMOUNTS
    fitted = min(freedom / old.rows, _MOST_FITTED) if old.basis == "training" else 0.0
    # Beside the amounts' own spread, an error that was nothing and is next to nothing has not grown.
    slack = max(given.deviation / 100, abs(given.mean) / 1e9, 1e-100)
    return AmountCheck(
        Held(new.mae, old.mae, _error_has_grown(old, new, slack, fitted, chance)),
        Held(new.bias, old.bias, _bias_has_moved(old, new, slack, fitted, chance)),
        Held(new.within_range, old.within_range, _ranges_hold_fewer(old, new, fitted, chance)),
        old.basis,
        new.rows,
    )


def _error_has_grown(old: AmountPromise, new: AmountPromise, slack: float, fitted: float, chance: float) -> bool:
    """Large errors are rare, and a small sample that has missed them looks surer than it is. So both vary as either."""
    variation = max(_LEAST_VARIATION, *(p.mae_error * math.sqrt(p.rows) / (p.mae + slack) for p in (old, new)))
    allowed = limit(2 * chance) * variation * math.sqrt(1 / old.rows + 1 / new.rows) + _ERROR_BY_FIT * fitted
    return math.log((new.mae + slack) / (old.mae + slack)) > max(allowed, math.log1p(_LEAST_RISE))


def _bias_has_moved(old: AmountPromise, new: AmountPromise, slack: float, fitted: float, chance: float) -> bool:
    spread = max(old.bias_error * math.sqrt(old.rows), new.bias_error * math.sqrt(new.rows))
    # In a few rows, one large miss makes both the bias and its noise.
    noise = max(spread, abs(new.bias - old.bias)) ** 2 / new.rows + spread**2 * (1 + fitted) / old.rows
    return abs(new.bias - old.bias) > max(limit(chance) * math.sqrt(noise), _LEAST_BIAS * old.mae, slack)


def _ranges_hold_fewer(old: AmountPromise, new: AmountPromise, fitted: float, chance: float) -> bool:
    expected = old.within_range * (1 - _RANGE_BY_FIT * fitted)
    beyond = deviations(expected * old.rows, old.rows, new.within_range * new.rows, new.rows)[0] < -limit(2 * chance)
    return bool(beyond and old.within_range - new.within_range >= _LEAST_FALL)


def _true_amounts(y: Any, name: str, profile: Profile, notices: list[str]) -> np.ndarray:
    """NaN where a row has none. Text is read as the training file's was."""
    cells = pd.Series(np.asarray(y, dtype=object).ravel())
    read = read_like(cells.infer_objects().to_frame(name), {name: profile})[name]
    truth = pd.to_numeric(read, errors="coerce").to_numpy(dtype=float, na_value=np.nan, copy=True)
    truth[~(np.abs(truth) <= LARGEST_AMOUNT)] = np.nan
    known = np.flatnonzero(~np.isnan(truth))
    if len(known) and len(far := known[overwhelming(truth[known])]):
        notices.append(
            f"Left out of the score: {counted(len(far), 'row')} whose true amount is {named_amounts(truth[far])}. "
            "That is so far from all the others that any score would be about that alone. Correct any slips."
        )
        truth[far] = np.nan
    return truth


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """With more digits where three would hide the difference, as between 2003 and 2004."""
    close = [rough_text(first, digits) == rough_text(second, digits) for digits in (3, 4, 5)]
    digits = 3 if all(close) else 3 + close.index(False)
    return rough_text(first, digits), rough_text(second, digits)


def _above_or_below(bias: float) -> str:
    return f"{rough_text(abs(bias))} {'below' if bias < 0 else 'above'}"
