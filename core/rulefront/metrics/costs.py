"""What errors cost the user: a fixed sum, or a multiple of a column such as the amount lent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulefront.data.labels import BOOLEANS, Label, as_text, find_label
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.confusions import Confusions, Weighed, as_weighed
from rulefront.metrics.worth import amounts_in

_WIDEST_RATIO = 1e6
_FACTOR = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?inf|nan)\s*(%?)"
_FORMS = (rf"{_FACTOR}()", rf"{_FACTOR}\s*[*×]\s*(.+)", rf"(?=.*[*×]\s*{_FACTOR}$)(.+?)\s*[*×][^*×]*")


def class_key(label: Label | None) -> str:
    """The same for all the ways to name one class."""
    text = as_text(label).casefold()
    return str(int(BOOLEANS[text])) if text in BOOLEANS else text


def position_of(label: Label, classes: Sequence[Label]) -> int:
    """The class that the user names, letter case aside. 1 and 0 also name true and false."""
    texts = [as_text(known) for known in classes]
    position = find_label(label, classes)
    if position is None:
        position = find_label(as_text(label).casefold(), [text.casefold() for text in texts])
    if position is None and len(classes) == 2:
        position = find_label(class_key(label), [class_key(text) for text in texts])
    if position is None:
        raise InputError(unknown_name("class", as_text(label), texts))
    return position


def position_of_interest(confusion: Sequence[Sequence[int]], classes: Sequence[Label], named: Label | None) -> int:
    """The class that the user has named, or else the rarest."""
    return int(np.sum(confusion, axis=1).argmin()) if named is None else position_of(named, classes)


class Price(NamedTuple):
    """`factor`, times the row's value in `column` if there is one."""

    factor: float
    column: str | None = None

    @staticmethod
    def of(cost: float | str) -> "Price":
        """From a number, a column's name, or their product.

        >>> Price.of("0.6*Amount") == Price.of("Amount * 60%") == Price(0.6, "Amount")
        True
        """
        if not isinstance(cost, str):
            return Price(float(cost))
        for form in _FORMS:
            if found := re.fullmatch(form, cost.strip(), re.DOTALL):
                number, percent, column = found.groups()
                return Price(float(number) / (100 if percent else 1), column or None)
        return Price(1.0, cost.strip()) if cost.strip() else Price(0.0)

    def __str__(self) -> str:
        if self.column is None:
            return f"{self.factor:,.10g}"
        return self.column if self.factor == 1 else f"{self.factor:.10g} × {self.column}"


@dataclass(frozen=True)
class Costs:
    """A row of the class `positive` that is not recognised costs `missed`. Any other error costs `false_alarm`.

    Either is a number, a column's name, or a multiple of a column such as "0.6*Amount".

    >>> Costs("bad", missed=5).per_row([[8, 2], [10, 80]], ["bad", "good"])
    0.2
    """

    positive: Label
    missed: float | str
    false_alarm: float | str = 1.0

    def __post_init__(self) -> None:
        missed, false_alarm = self.prices
        if not (0 < missed.factor < np.inf and 0 < false_alarm.factor < np.inf):
            raise InputError("Each error's cost must be a number above zero, or such a multiple of a column.")
        if not self.columns and not 1 / _WIDEST_RATIO <= missed.factor / false_alarm.factor <= _WIDEST_RATIO:
            raise InputError(f"One error may cost at most {_WIDEST_RATIO:,.0f} times the other.")
        for name, price in (("missed", missed), ("false_alarm", false_alarm)):
            if price.column is None and isinstance(getattr(self, name), str):
                object.__setattr__(self, name, price.factor)

    @property
    def prices(self) -> tuple[Price, Price]:
        return Price.of(self.missed), Price.of(self.false_alarm)

    @property
    def columns(self) -> list[str]:
        return [price.column for price in self.prices if price.column]

    def by_class(self, classes: Sequence[Label]) -> np.ndarray:
        """The cost of getting a row wrong, by its true class. These are the class weights too."""
        if self.columns:
            raise InputError(f'These costs vary with "{self.columns[0]}". Give them where the rows are measured.')
        missed, false_alarm = (price.factor for price in self.prices)
        return np.where(np.arange(len(classes)) == position_of(self.positive, classes), missed, false_alarm)

    def by_row(self, frame: pd.DataFrame, y: np.ndarray, classes: Sequence[Label]) -> np.ndarray:
        """The cost of getting each row wrong."""
        wanted, found = y == position_of(self.positive, classes), np.empty(len(y))
        for price, rows in zip(self.prices, (wanted, ~wanted), strict=True):
            found[rows] = price.factor * (amounts_in(frame, price.column, "cost", rows) if price.column else 1)
        return found

    def per_row(self, confusion: Sequence[Sequence[int]], classes: Sequence[Label]) -> float:
        counts = np.array(confusion)
        return float(self.by_class(classes) @ (counts.sum(axis=1) - counts.diagonal()) / counts.sum())

    def at_stake(self, figures: Confusions) -> Weighed:
        """For each cell, what errors on its rows would cost. Off the diagonal, that is what was lost."""
        if self.columns and figures.money:
            return as_weighed(figures.money)
        prices, weighed = self.by_class(figures.classes)[:, None], figures.weighed
        return Weighed(prices * weighed.sums, prices**2 * weighed.squares)

    def total(self, figures: Confusions) -> float:
        sums = self.at_stake(figures).sums
        return float(sums.sum(where=~np.eye(len(sums), dtype=bool)))
