"""New numbers in the unit that a model learned: converted where the writing settles how, and refused otherwise."""

import re
from dataclasses import dataclass

import numpy as np

from rulefront.data.notation import OTHER_UNIT, times_apart, typical_size
from rulefront.errors import InputError, listing
from rulefront.reading.cells import Cells
from rulefront.reading.numbers import Numbers, is_currency
from rulefront.reading.profiles import Profile

# As powers of ten. A lone "m" may be metres or months, so it counts only after a currency.
_SCALES = {"%": -2, "‰": -3, "k": 3, "K": 3, "M": 6, "m": 6, "mn": 6, "bn": 9, "B": 9}
_SCALED = re.compile(f"(.*?)({'|'.join(_SCALES)})")
_SIGNS = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "JPY": "¥", "INR": "₹"}
# With this many cells, their typical size says what they are in.
_TELLING = 10
# Their size overrules the usual meaning of a per cent sign only if it is within this factor of training's.
_ALIKE = 2


@dataclass(frozen=True)
class _Unit:
    """A currency or a word, and the power of ten that a suffix stands for."""

    name: str = ""
    power: int = 0
    currency: bool = False

    @staticmethod
    def of(text: str) -> "_Unit":
        power = 0
        if (found := _SCALED.fullmatch(text)) and text != "m" and (not found[1] or is_currency(found[1])):
            text, power = found[1], _SCALES[found[2]]
        currency = is_currency(text)
        word = text.casefold()
        return _Unit(_SIGNS.get(text, text) if currency else word[:2] + word[2:].removesuffix("s"), power, currency)


def in_known_unit(name: str, cells: Cells, numbers: Numbers, known: Profile) -> tuple[np.ndarray, list[str]]:
    """The value of each distinct text, and notices."""
    values, counts, notices = numbers.values.copy(), cells.counts, []
    units = known.notation.units
    learned = _Unit.of(units[0]) if units else _Unit()
    bare = np.isfinite(values)
    for places in numbers.places_by_unit.values():
        bare[places] = False
    filled = np.count_nonzero(np.isfinite(numbers.figures))
    for written, places in {"": np.flatnonzero(bare), **numbers.places_by_unit}.items():
        if len(places) == 0 or not (written or learned.power):
            continue
        unit, figures = _Unit.of(written), numbers.figures[places]
        amounts = np.repeat(figures, counts[places])
        if written in units:
            power = 0
        elif written in known.notation.stray_units or _is_stray(unit, learned, len(places) / filled):
            values[places] = np.nan
            continue
        elif not written and any(own in units for own in numbers.places_by_unit):
            # Beside cells that have the unit, these are taken to have it, as in training.
            if not known.notation.bare and len(misfits := places[_lack_scale(figures, learned, known.expected_size)]):
                raise InputError(_refusal(name, cells, int(misfits[0]), known))
            continue
        elif (found := _power(unit, learned, amounts, known.expected_size)) is None:
            raise InputError(_refusal(name, cells, int(places[0]), known))
        else:
            power = found
        values[places] = _shifted(figures, power)
        if power:
            example = f'"{cells.texts[places[0]].as_py()}" as {values[places[0]]:.10g}'
            notices.append(f'In "{name}", numbers were converted to the unit of the training rows: {example}.')
        elif written and written not in units:
            notices.append(f'"{name}" was read as numbers, without "{written}".')
    return values, notices


def _is_stray(unit: _Unit, learned: _Unit, share: float) -> bool:
    """A word after a few numbers of a column that never had one is a typing slip, as it would be in training."""
    return bool(unit.name) and not unit.currency and not learned.name and share <= 0.5


def _lack_scale(figures: np.ndarray, learned: _Unit, expected: float) -> np.ndarray:
    """Which bare numbers seem written out in full, as 950 is beside 3.9k, or 0.28 beside 12%."""
    sizes = np.abs(figures)
    far = sizes > expected * OTHER_UNIT if learned.power > 0 else sizes < min(expected / OTHER_UNIT, 1)
    return far & (sizes > 0) & (expected > 0)


def _power(unit: _Unit, learned: _Unit, amounts: np.ndarray, expected: float) -> int | None:
    """The power of ten that brings the amounts to the learned unit, or None if that cannot be told."""
    size = typical_size(amounts)
    if unit.name and learned.name and unit.name != learned.name:
        return None
    if unit.name and not unit.currency and not learned.name:
        return 0 if not learned.power and times_apart(size, expected) < 3 else None
    if unit.power == learned.power or not size:
        return 0
    if unit.power and learned.power:
        return unit.power - learned.power if unit.power * learned.power > 0 else None
    if not expected:
        return None
    power = unit.power - learned.power
    converted = times_apart(size * 10.0**power, expected) < times_apart(size, expected)
    many = len(amounts) >= _TELLING
    if learned.power:
        # A bare 0.12 where the model learned 12% may be a spreadsheet's 12%, or 0.12%.
        doubtful = converted and (learned.power > 0 or many or np.abs(amounts).max() <= 1)
        return None if doubtful else 0
    if unit.power > 0:
        return power if converted else None
    # The model learned bare numbers, which are fractions if they were small, and otherwise per cent.
    power = power if converted else 0
    alike = many and times_apart(size * 10.0**power, expected) < _ALIKE
    return power if converted == (expected <= 1.5) or alike else None


def _shifted(figures: np.ndarray, power: int) -> np.ndarray:
    """Through the decimal digits, since 12.2 / 100 is not the float 0.122 that a threshold may be."""
    return np.array([f"{figure * 10.0**power:.15g}" for figure in figures.tolist()], dtype=float) if power else figures


def _refusal(name: str, cells: Cells, place: int, known: Profile) -> str:
    row = int(np.argmax(cells.codes == place)) + 1
    units, size = known.notation.units, known.expected_size
    learned = (f"numbers in {listing(units)}" if units else "plain numbers") + (f" around {size:,.10g}" if size else "")
    return (
        f'In "{name}", row {row} has "{cells.texts[place].as_py()}", but the rules were made for {learned}. '
        "It cannot be converted safely: write the column as it was in training."
    )
