"""What the user may say about how a file is read."""

from dataclasses import dataclass

from rulefront.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader.

    `header_row` counts from 1, blank rows included, as a spreadsheet does; 0 says that there is no header.
    `decimal` is the decimal mark, "." or ",".

    >>> from rulefront import read_table
    >>> read_table(b"rate;y\\n1,250;a\\n2,5;b", options=ReadOptions(decimal=",")).X["rate"].tolist()
    [1.25, 2.5]
    """

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(f'The separator must be one character, such as a comma or a tab, not "{mark}".')
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row is counted from 1, and 0 means that there is none.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f'The decimal mark must be "." or ",", not "{self.decimal}".')
