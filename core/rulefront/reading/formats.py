"""Which format a file has, and the two that declare their columns: Parquet and ARFF."""

import io
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulefront.data import limits
from rulefront.errors import InputError
from rulefront.reading import workbooks
from rulefront.reading.cells import Cells
from rulefront.reading.decoding import decode_text
from rulefront.reading.delimited import delimited_grid
from rulefront.reading.grid import CellGrid, refusing
from rulefront.reading.options import ReadOptions

_FORMATS = "Tables are read from CSV, TSV, Excel, Parquet and ARFF files."
# gzip, bzip2, xz, zstd, 7z and rar.
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a")
_MARKUP = re.compile(r'(?i)\s*(<(\?xml|!doctype|html|table)\b|(\[\s*)?\{\s*"[^"]*"\s*:)')
_ARFF_ATTRIBUTE = r"""(?im)^([ \t]*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""


def open_grid(content: bytes, name: str, options: ReadOptions, needed: Collection[str] = ()) -> CellGrid:
    suffix = PurePath(name).suffix.lower()
    if not content:
        raise InputError("The file is empty.")
    if _COMPRESSED.match(content):
        raise InputError("The file is compressed. Unpack it, and give the table that is inside.")
    if content.startswith(workbooks.SIGNATURES) or suffix in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        return workbooks.workbook_grid(content, options.sheet, options.decimal)
    if suffix == ".parquet" or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        return _parquet(content, scoring=bool(needed))
    if suffix in (".json", ".jsonl", ".xml", ".html", ".pdf"):
        raise InputError(f"A {suffix} file cannot be read. {_FORMATS}")
    limits.check_lines(content)
    text, encoding = decode_text(content, options.encoding)
    start = text[:2000]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > max(2, len(start) / 20):
        raise InputError(f"The file is not text in the encoding {encoding}. {_FORMATS}")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if _MARKUP.match(start):
        raise InputError(f"The file holds HTML, XML or JSON. {_FORMATS}")
    if suffix == ".arff":
        return _arff(text, encoding)
    # A NUL would end its cell early.
    text = text.replace("\0", "")
    # Python's csv module ends lines like this on Windows, unless it is told not to.
    content = (text.replace("\r\r\n", "\r\n") if "\r" in text else text).encode(errors="replace")
    del text
    return delimited_grid(content, encoding, options.separator, needed)


def _parquet(content: bytes, scoring: bool) -> CellGrid:
    with refusing("Parquet"):
        facts = pq.read_metadata(io.BytesIO(content))
        limits.check_shape(facts.num_rows, facts.num_columns)
        groups = [facts.row_group(index) for index in range(facts.num_row_groups)]
        limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
        # A cell may hold a list.
        chunks = [group.column(index) for group in groups for index in range(facts.num_columns)]
        limits.check_cells(sum(chunk.num_values for chunk in chunks))
        flat = [field.name for field in facts.schema.to_arrow_schema() if not pa.types.is_nested(field.type)]
        # As a dictionary, a long text that fills a column takes its room once.
        frame = pq.ParquetFile(io.BytesIO(content), read_dictionary=flat).read().to_pandas(types_mapper=_whole)
        if scoring and frame.index.names == [None] and frame.index.dtype.kind not in "iu":
            # These are keys, not positions. pandas stored them under this name.
            frame.index.name = "__index_level_0__"
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        columns = [_stored_column(series) for _, series in frame.items()]
    return CellGrid(columns, ReadOptions(), names=[str(name) for name in frame.columns])


def _whole(stored: pa.DataType) -> pd.api.extensions.ExtensionDtype | None:
    """A gap would turn whole numbers into floats, which round a long key."""
    return (pd.UInt64Dtype() if stored == pa.uint64() else pd.Int64Dtype()) if pa.types.is_integer(stored) else None


def _arff(text: str, encoding: str) -> CellGrid:
    limits.check_shape(text.count("\n"), len(re.findall(_ARFF_ATTRIBUTE, text)))
    # liac-arff truncates 2.5 in an integer column, and refuses ranges and dates.
    text = re.sub(_ARFF_ATTRIBUTE + r"(?:integer|real|numeric)\b.*", r"\1numeric", text)
    text = re.sub(_ARFF_ATTRIBUTE + r"date\b.*", r"\1string", text)
    with refusing("ARFF"):
        relation = arff.loads(text)
    attributes = relation["attributes"]
    frame = pd.DataFrame(relation["data"], columns=range(len(attributes)))
    columns = [
        _stored_column(frame[index].astype(float if declared == "NUMERIC" else "str"))
        for index, (_, declared) in enumerate(attributes)
    ]
    return CellGrid(columns, ReadOptions(encoding=encoding), names=[name for name, _ in attributes])


def _stored_column(series: pd.Series) -> Cells:
    if (series.dtype.kind == "f" and series.dtype != float) or pd.api.types.infer_dtype(series) == "decimal":
        written = Cells.of(series.astype("str").mask(series.isna()))
        return replace(_stored_column(series.astype(float)), untidied=written)
    if series.dtype.kind in "iuf":
        # Arrow writes the shortest text that reads back as the same number.
        return Cells.of(pa.array(series).cast(pa.large_string()), "numbers")
    if series.dtype == "category":
        values = Cells.of(pd.Series([*_texts(series.cat.categories.to_series()), ""], dtype="str"), "text")
        return values.take(np.asarray(series.cat.codes))
    return Cells.of(_texts(series), "text")


def _texts(series: pd.Series) -> pd.Series:
    """Bytes that are no text, such as a binary key's, are written in hexadecimal."""
    try:
        return series.astype("str")
    except UnicodeDecodeError:
        return series.map(bytes.hex, na_action="ignore").astype("str")
