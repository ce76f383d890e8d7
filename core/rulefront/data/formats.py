"""Each file format, opened as columns of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

import arff
import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulefront.data import limits
from rulefront.data.cells import Cells
from rulefront.data.decoding import decode_text
from rulefront.data.labels import as_text
from rulefront.data.options import ReadOptions
from rulefront.data.spellings import find_name
from rulefront.errors import InputError, listing

EARLY_ROWS = 200
_FORMATS = "Tables are read from CSV, TSV, Excel, Parquet and ARFF files."
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF_ATTRIBUTE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""


@dataclass(frozen=True)
class Grid:
    """Every row of a file. `names` is given only where the format keeps them apart from the rows.

    `fields` is the number of fields written in each early row of a delimited file.
    """

    columns: list[Cells]
    assumed: ReadOptions
    names: list[str] | None = None
    fields: Sequence[int] = ()
    sheets: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def open_grid(content: bytes, name: str, options: ReadOptions) -> Grid:
    suffix = PurePath(name).suffix.lower()
    if not content:
        raise InputError("The file is empty.")
    if content.startswith(_WORKBOOK_SIGNATURES) or suffix in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        return _workbook(content, options.sheet)
    if suffix == ".parquet" or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        return _parquet(content)
    if suffix in (".json", ".jsonl", ".xml", ".html", ".pdf", ".gz"):
        raise InputError(f"A {suffix} file cannot be read. {_FORMATS}")
    text, encoding = decode_text(content, options.encoding)
    start = text[:2000]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > max(2, len(start) / 20):
        raise InputError(f"The file is not text in the encoding {encoding}. {_FORMATS}")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return _arff(text, encoding) if suffix == ".arff" else _delimited(text, encoding, options.separator)


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    """The parsers raise errors of many unrelated types on a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).removeprefix("Error tokenizing data. C error: ").strip().partition("\n")[0]
        raise InputError(f"The file cannot be read as {what}, and may be damaged: {cause}") from None


def _delimited(text: str, encoding: str, separator: str | None) -> Grid:
    # A NUL would end its cell early.
    text = text.replace("\0", "")
    content = text.encode()
    with _refusing("a table"):
        if separator is None:
            dialect = clevercsv.Sniffer().sniff(text[:20000], delimiters=list(",;\t|"))
            separator = (dialect and dialect.delimiter) or ","
        lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
        early = islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), EARLY_ROWS)
        fields = [len(row) for row in early]
        width = max(1, *fields)
        limits.check_shape(max(content.count(b"\n"), content.count(b"\r")) - 1, width)
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            header=None,
            names=range(width),
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    columns = [Cells.of(frame.pop(index)) for index in range(width)]
    notices = (
        () if encoding.lower().startswith(("ascii", "utf")) else (f"The text was read in the encoding {encoding}.",)
    )
    return Grid(columns, ReadOptions(encoding=encoding, separator=separator), fields=fields, notices=notices)


def _workbook(content: bytes, wanted: str | None) -> Grid:
    with _refusing("an Excel workbook"):
        if content.startswith(b"PK"):
            limits.check_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        sheets = pd.read_excel(
            io.BytesIO(content), engine="calamine", sheet_name=None, header=None, dtype=object, keep_default_na=False
        )
    notices = []
    if wanted is not None:
        chosen = find_name(wanted, sheets, "sheet")
    else:
        filled = {name: int((frame != "").to_numpy().sum()) for name, frame in sheets.items() if frame.size}
        if not filled:
            raise InputError("The workbook is empty.")
        chosen = max(filled, key=filled.__getitem__)
        if others := [name for name in filled if name != chosen]:
            notices.append(
                f'The sheet "{chosen}" was read, being the largest. The workbook also has {listing(others)}.'
            )
    frame = sheets[chosen]
    limits.check_shape(*frame.shape)
    columns = [_workbook_column(frame[index].fillna("").tolist()) for index in frame]
    return Grid(columns, ReadOptions(sheet=chosen), sheets=tuple(sheets), notices=tuple(notices))


def _workbook_column(values: list[object]) -> Cells:
    texts = pa.array([as_text(value) for value in values], pa.large_string())
    return Cells.of(texts, "some numbers" if float in set(map(type, values)) else None)


def _parquet(content: bytes) -> Grid:
    with _refusing("Parquet"):
        facts = pq.read_metadata(io.BytesIO(content))
        limits.check_shape(facts.num_rows, facts.num_columns)
        limits.check_unpacked_size(sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups)))
        frame = pd.read_parquet(io.BytesIO(content))
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        columns = [_stored_column(series) for _, series in frame.items()]
    return Grid(columns, ReadOptions(), names=[str(name) for name in frame.columns])


def _arff(text: str, encoding: str) -> Grid:
    # liac-arff truncates 2.5 in an integer column, and refuses ranges and dates.
    text = re.sub(_ARFF_ATTRIBUTE + r"(?:integer|real|numeric)\b.*", r"\1numeric", text)
    text = re.sub(_ARFF_ATTRIBUTE + r"date\b.*", r"\1string", text)
    with _refusing("ARFF"):
        relation = arff.loads(text)
    attributes = relation["attributes"]
    limits.check_shape(len(relation["data"]), len(attributes))
    frame = pd.DataFrame(relation["data"], columns=range(len(attributes)))
    columns = [
        _stored_column(frame[index].astype(float if declared == "NUMERIC" else "str"))
        for index, (_, declared) in enumerate(attributes)
    ]
    return Grid(columns, ReadOptions(encoding=encoding), names=[name for name, _ in attributes])


def _stored_column(series: pd.Series) -> Cells:
    if series.dtype.kind == "f" or pd.api.types.infer_dtype(series) == "decimal":
        series = series.astype(float)
    if series.dtype.kind in "iuf":
        # Arrow writes the shortest text that reads back as the same number.
        return Cells.of(pa.array(series).cast(pa.large_string()), "numbers")
    return Cells.of(series.astype("str"), "text")
