"""What every file format is opened as."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rulefront.errors import InputError
from rulefront.reading.numerals import GridColumn
from rulefront.reading.options import ReadOptions

EARLY_ROWS = 200


@dataclass(frozen=True)
class CellGrid:
    """Every row of a file. `names` is given only where the format keeps them apart from the rows.

    `fields` is the number of fields written in each row of a delimited file, or in the early ones if all are alike.
    """

    columns: Sequence[GridColumn]
    assumed: ReadOptions
    names: list[str] | None = None
    fields: Sequence[int] = ()
    sheets: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


@contextmanager
def refusing(what: str) -> Iterator[None]:
    """The parsers raise errors of many unrelated types on a damaged file. A panic in Rust is not even an Exception."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"The file cannot be read as {what}, and may be damaged: {cause}") from None
