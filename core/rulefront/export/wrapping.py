"""Where a spreadsheet will break a text into lines. A file must state its rows' heights, or LibreOffice crops them."""

import re
from unicodedata import east_asian_width


def wrapped(text: str, width: float) -> list[str]:
    """Lines that add up to the text. `width` counts digits, as a column's does. It errs towards more lines.

    >>> wrapped("age <= 30 AND debt > 5", 15)
    ['age <= 30 AND ', 'debt > 5']
    """
    lines, used = [""], 0.0
    for word in re.findall(r"[^ \n]*[ \n]|[^ \n]+", text):
        for piece in [word] if _width(word) <= width else word:
            if lines[-1] and (used + _width(piece.rstrip()) > width or lines[-1].endswith("\n")):
                lines.append("")
                used = 0
            lines[-1] += piece
            used += _width(piece)
    return lines


def _width(text: str) -> float:
    return sum(2 if east_asian_width(c) in "WF" else 1.7 if c in "MWmw@" else 1.25 if c.isupper() else 1 for c in text)
