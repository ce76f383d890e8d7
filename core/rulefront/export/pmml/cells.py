"""The fields that read a raw cell as Rulefront reads a file's."""

import sys
from collections.abc import Callable, Collection
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from rulefront.export.columns import BLANKS, Amounts, Categories, Reading, lowered
from rulefront.export.contents import numbers_among
from rulefront.export.pmml.elements import DerivedFields, apply, constant, is_among, reference

# What a scorer makes of a float that is not finite, when it is given one for a text field.
_GAPS_AS_TEXT = ("NaN", "Infinity", "-Infinity")
# pypmml cuts a Constant at a closing square bracket, so no pattern here has a class of characters.
_EXPONENT = r"((e|E)(-|\+)?\d\d?)?"
_WRITTEN_WITH = {
    ".": rf"^(?=\.?\d)(\d*|(?!0)\d{{1,3}}((,\d{{3}})+|(,\d\d)+,\d{{3}}))(\.\d*)?{_EXPONENT}$",
    ",": rf"^(?=,?\d)(\d*|(?!0)\d{{1,3}}(\.\d{{3}})+)(,\d+)?{_EXPONENT}$",
}


class Cell(NamedTuple):
    """`field` is missing where the cell is. `spellings` gives, by field, what it holds for some categories."""

    field: str
    numeric: bool
    spellings: Callable[[Collection[str]], dict[str, list[str]]]


def data_field(column: str, reading: Reading) -> Element:
    if isinstance(reading, Amounts) and not reading.dressed:
        field = Element("DataField", name=column, optype="continuous", dataType="double")
        # The infinities fall outside, and so count as missing.
        largest = repr(sys.float_info.max)
        SubElement(field, "Interval", closure="closedClosed", leftMargin=f"-{largest}", rightMargin=largest)
        return field
    # No valid values are listed, so that an unseen category is valid too.
    field = Element("DataField", name=column, optype="categorical", dataType="string")
    if isinstance(reading, Categories) and reading.may_be_numeric:
        for gap in _GAPS_AS_TEXT:
            if gap not in reading.profile.values:
                SubElement(field, "Value", value=gap, property="missing")
    return field


def read_cell(derived: DerivedFields, name: str, column: str, reading: Reading) -> Cell:
    if isinstance(reading, Categories):
        return _read_category(derived, name, column, reading)
    field = _read_number(derived, name, column, reading) if reading.dressed else column
    if codes := reading.profile.notation.missing:
        is_value = apply("and", *(apply("notEqual", reference(field), constant(code)) for code in (*codes, codes[0])))
        field = derived.add(f"{name}_given", _if_present(field, apply("if", is_value, reference(field))))
    return Cell(field, True, lambda values: {field: [*map(repr, numbers_among(values))]})


def _literally(text: str) -> str:
    """A pattern that XML need not escape."""
    return "".join(c if c.isalnum() and c.isascii() else f"\\x{{{ord(c):x}}}" for c in text)


def _replaced(text: Element, pattern: str, by: str = "") -> Element:
    # pypmml takes an empty Constant for a missing value, so an empty group stands in for it.
    return apply("replace", text, constant(pattern if by else f"()(?:{pattern})"), constant(by or "$1"))


def _matches(field: str, pattern: str) -> Element:
    return apply("matches", reference(field), constant(pattern))


def _if_present(field: str, expression: Element) -> Element:
    """JPMML throws if a text function is given a missing value."""
    return apply("if", apply("isNotMissing", reference(field)), expression)


def _read_number(derived: DerivedFields, name: str, column: str, reading: Amounts) -> str:
    def text_field(suffix: str, source: str, expression: Element) -> str:
        return derived.add(f"{name}_{suffix}", _if_present(source, expression), "string")

    bare = _replaced(reference(column), r"^\s*\p{Sc}\s*-+\s*$|^\s*-+\s*\p{Sc}\s*$", "0")
    dropped = "|".join(map(_literally, [*reading.names, *BLANKS, *"'<>=≤≥"]))
    text = text_field("text", column, _replaced(_replaced(bare, dropped), r"\x{2212}", "-"))
    scales = "|".join(_literally(scale) for scale in reading.powers if scale) or "(?!)"
    digits = text_field("digits", text, _replaced(reference(text), rf"^(-|\+|\()+|(-|\+|\))?({scales})?\)?$"))

    other = "," if reading.decimal == "." else "."
    pointed = {".": _replaced(reference(digits), ","), ",": _replaced(_replaced(reference(digits), r"\."), ",", ".")}
    if_other = apply("if", _matches(digits, _WRITTEN_WITH[other]), pointed[other])
    either = apply("if", _matches(digits, _WRITTEN_WITH[reading.decimal]), pointed[reading.decimal], if_other)
    plain = text_field("plain", digits, either)

    # As an exponent, since 12.2 / 100 is not the float 0.122 that a threshold may be.
    exponent = constant("e0")
    for scale, power in reading.powers.items():
        if power:
            exponent = apply("if", _matches(text, rf"^.*\d{_literally(scale)}\)?$"), constant(f"e{power}"), exponent)
    scaled = apply("if", _matches(plain, "(?i)^.*e.*$"), reference(plain), apply("concat", reference(plain), exponent))
    size = derived.add(f"{name}_size", _if_present(plain, scaled))
    sign = apply("if", _matches(text, r"^(-|\().*$|^.*\d-$"), constant(-1), constant(1))
    return derived.add(name, _if_present(size, apply("*", sign, reference(size))))


def _read_category(derived: DerivedFields, name: str, column: str, reading: Categories) -> Cell:
    blanks = f"({'|'.join(map(_literally, BLANKS))})+"
    trimmed = _replaced(reference(column), rf"^{blanks}|{blanks}\z")
    if reading.untidy:
        trimmed = apply("if", is_among(column, reading.untidy), reference(column), trimmed)
    tidy = derived.add(f"{name}_trimmed", _if_present(column, trimmed), "string")

    exact = {text: value for text, value in reading.exact.items() if text in (text.strip(BLANKS), *reading.untidy)}
    gap = [is_among(tidy, [text for text, value in exact.items() if value is None and text])]
    marks = [*map(_literally, reading.gaps_in_any_case), *[""] * (exact.get("", "") is None)]
    gap += [_matches(tidy, rf"(?i)^({'|'.join(marks)})\z")] * bool(marks)
    given = apply("if", apply("not", apply("or", *gap)), reference(tidy))
    text = derived.add(f"{name}_text", _if_present(tidy, given), "string")
    squeezed = _replaced(apply("lowercase", reference(text)), r"\x20|\t|\xa0|^0+(?=\d+(\.0+)?$)")
    key = derived.add(name, _if_present(text, squeezed), "string")
    alike = set(reading.by_likeness.values())

    def spellings(values: Collection[str]) -> dict[str, list[str]]:
        forms = {form for value in values if value in alike for form in lowered(value)}
        forms |= {_as_java_writes(number) for number, value in reading.by_number.items() if value in values} - {""}
        return {key: sorted(forms), text: [spelling for spelling, value in exact.items() if value in values]}

    return Cell(key, False, spellings)


def _as_java_writes(number: float) -> str:
    """A long code that a scorer is given as a float; empty for one that it writes as usual.

    >>> _as_java_writes(12500000.0)
    '1.25e7'
    """
    if abs(number) < 1e7 or not number.is_integer():
        return ""
    digits = str(abs(int(number)))
    return f"{'-' * (number < 0)}{digits[0]}.{digits[1:].rstrip('0') or '0'}e{len(digits) - 1}"
