"""Formats that store each value with its type: Parquet, JSON, Stata, SPSS and SAS."""

import base64
import io
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulefront.data import limits
from rulefront.data.labels import as_text
from rulefront.errors import InputError
from rulefront.reading.cells import Cells
from rulefront.reading.grid import CellGrid, refusing
from rulefront.reading.numerals import GridColumn, Numerals
from rulefront.reading.options import ReadOptions

_NEXT_RECORD = re.compile(r"[^\s,\[\]]")
_ROWS_BETWEEN_CHECKS = 10_000
# How each kind of file starts, with its maker and pyreadstat's name for it.
PACKAGES = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": ("Stata", "dta"),
    rb"\$FL[23]@": ("SPSS", "sav"),
    rb"(?s).{0,200}ASCII SPSS PORT FILE": ("SPSS", "por"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
}


def parquet_grid(content: bytes, scoring: bool) -> CellGrid:
    with refusing("Parquet"):
        facts = pq.read_metadata(io.BytesIO(content))
        limits.check_shape(facts.num_rows, facts.num_columns)
        groups = [facts.row_group(index) for index in range(facts.num_row_groups)]
        limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
        # A cell may hold a list.
        chunks = [group.column(index) for group in groups for index in range(facts.num_columns)]
        limits.check_cells(sum(chunk.num_values for chunk in chunks))
        schema = facts.schema.to_arrow_schema()
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        # As a dictionary, a long text that fills a column takes its room once.
        stored = pq.ParquetFile(pa.BufferReader(content), read_dictionary=flat).read()
        frame = stored.to_pandas(types_mapper=_whole, split_blocks=True, self_destruct=True)
        if scoring and frame.index.names == [None] and frame.index.dtype.kind not in "iu":
            # These are keys, not positions. pandas stored them under this name.
            frame.index.name = "__index_level_0__"
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        # Arrow gives back only categories of text. The schema that it wrote still knows the others.
        if written := (facts.metadata or {}).get(b"ARROW:schema"):
            schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written)))
        coded = {field.name for field in schema if pa.types.is_dictionary(field.type)}
        columns = [_lazily(cells.astype("category") if str(name) in coded else cells) for name, cells in frame.items()]
    return CellGrid(columns, ReadOptions(), names=[str(name) for name in frame.columns])


def json_grid(text: str, encoding: str) -> CellGrid:
    """An object on each line, or a list of objects."""
    rows, columns, decoder, end = list[dict[str, Any]](), [], json.JSONDecoder(), 0
    with refusing("JSON"):
        while start := _NEXT_RECORD.search(text, end):
            record, end = decoder.raw_decode(text, start.start())
            if not isinstance(record, dict):
                raise InputError(f"In a JSON table each row is an object, and row {len(rows) + 1} is not.")
            rows.append(dict(_flat(record)))
            if len(rows) % _ROWS_BETWEEN_CHECKS == 1:
                limits.check_shape(text.count("\n{") if len(rows) == 1 else len(rows), len(rows[0]))
        nested = [value for value in record.values() if isinstance(value, list | dict)] if len(rows) == 1 else None
        if nested is not None and (len(nested) == len(record) or any(str(value)[:2] == "[{" for value in nested)):
            raise InputError("The file holds one JSON object. A table needs one for each row, on a line or in a list.")
        # The fullest row gives the order, and its last key stays last, so that an optional one is not the target.
        fullest = [*max(rows or [{}], key=len)]
        names = sorted(dict.fromkeys(chain(fullest, *rows)), key=lambda name: [name] == fullest[-1:])
        limits.check_shape(len(rows), len(names))
        # A null in place of an object is a gap in that object's columns, and no column itself.
        objects = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)}
        names = [name for name in names if name not in objects or any(row.get(name) is not None for row in rows)]
        for name in names:
            values = [row.get(name) for row in rows]
            texts = pa.array(["" if value is None else as_text(value) for value in values], pa.large_string())
            columns.append(Cells.of(texts, "some with points" if float in set(map(type, values)) else None))
    return CellGrid(columns, ReadOptions(encoding=encoding), names=names)


def package_grid(content: bytes, maker: str, kind: str, encoding: str | None, catalogue: bytes | None) -> CellGrid:
    with refusing(f"a file of {maker}"):
        if kind == "xport" and len(content) % 80:
            raise ValueError("it ends in the middle of a record.")
        facts = _read_apart(content, kind, encoding)
        limits.check_shape(facts.rows, facts.number_columns)
        limits.check_unpacked_size(facts.bytes)
        frame = pd.DataFrame(facts.values)
        sets = (_read_apart(catalogue, "sas7bcat", encoding) if catalogue else facts).value_labels
        columns = [
            _labelled(frame[name], facts, dict(sets.get(facts.variable_to_label.get(name), ()))) for name in frame
        ]
    # Stata has written UTF-8 since its format 118.
    usual = "cp1252" if kind == "dta" and not re.search(rb"<release>1(1[89]|2)", content[:40]) else "utf-8"
    return CellGrid(columns, ReadOptions(encoding=encoding or facts.file_encoding or usual), names=list(frame))


def _read_apart(content: bytes, kind: str, encoding: str | None) -> SimpleNamespace:
    """In another process, since a damaged file can crash the library, which must not take a server with it."""
    options = json.dumps([kind, encoding, limits.MAX_CELLS, limits.MAX_UNPACKED_BYTES])
    command = [sys.executable, "-P", str(Path(__file__).with_name("package_reader.py")), options]
    ended = subprocess.run(command, input=content, capture_output=True, check=False)
    cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2].partition(": ")[2]
    if ended.returncode and re.search(r"(?i)codec|encoding|character set", cause):
        raise InputError("The file's text is in another encoding than was assumed. Name it, such as cp1252.")
    if ended.returncode:
        raise ValueError(cause or "it stopped the reader.")
    return SimpleNamespace(**json.loads(ended.stdout))


def _labelled(values: pd.Series, facts: Any, labels: dict[Any, str]) -> Cells:
    missing = set()
    for span in facts.missing_ranges.get(values.name, ()):
        within = values.between(span["lo"], span["hi"])
        missing |= {*map(as_text, (*values[within].unique(), *span.values()))} - {"inf", "-inf"}
        values = values.mask(within)
    stored = facts.readstat_variable_types[values.name]
    if stored != "string" and pd.api.types.infer_dtype(values) in ("integer", "floating", "empty"):
        values = values.astype(np.float32 if stored == "float" else float)
    # Stata counts months and quarters from 1960, and pyreadstat converts only days.
    if months := {"%tm": 1, "%tq": 3}.get(str(facts.original_variable_types[values.name])[:3]):
        values = pd.Series(
            (np.datetime64("1960-01") + (values * months).to_numpy().astype("m8[M]")).astype("M8[s]"), name=values.name
        )
    named = {as_text(code): label.strip() for code, label in labels.items() if label.strip()}
    return replace(_column(values), labels=named, missing=tuple(sorted(missing)))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _whole(stored: pa.DataType) -> pd.api.extensions.ExtensionDtype | None:
    """A gap would turn whole numbers into floats, which round a long key."""
    return (pd.UInt64Dtype() if stored == pa.uint64() else pd.Int64Dtype()) if pa.types.is_integer(stored) else None


def _lazily(series: pd.Series) -> GridColumn:
    """Numbers are turned into text only if that is asked for."""
    if series.dtype.kind not in "iuf":
        return _column(series)
    numbers = pa.array(series.to_numpy(dtype=float, na_value=np.nan) if series.dtype.kind == "f" else series)
    return Numerals(numbers, partial(_column, series), "numbers")


def _column(series: pd.Series) -> Cells:
    if series.dtype == "category":
        found = series.cat.categories.to_series()
        texts = found.map(as_text) if found.dtype.kind == "f" else _texts(found)
        return Cells.of(pd.Series([*texts, ""], dtype="str"), "text").take(np.asarray(series.cat.codes))
    if (series.dtype.kind == "f" and series.dtype != float) or pd.api.types.infer_dtype(series) == "decimal":
        return replace(_column(series.astype(float)), untidied=Cells.of(series.astype("str").mask(series.isna())))
    if series.dtype.kind in "iuf":
        # Arrow writes the shortest text that reads back as the same number.
        return Cells.of(pa.array(series).cast(pa.large_string()), "numbers")
    return Cells.of(_texts(series), "text")


def _texts(series: pd.Series) -> pd.Series:
    """Bytes that are no text, such as a binary key's, are written in hexadecimal."""
    try:
        return series.astype("str")
    except UnicodeDecodeError:
        return series.map(bytes.hex, na_action="ignore").astype("str")
