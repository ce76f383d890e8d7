"""A frame as CSV, quickly."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_ROWS_IN_A_PIECE = 10_000
_SPECIAL = '",\r\n'


def csv_pieces(frame: pd.DataFrame) -> Iterator[bytes]:
    """Some lines at a time, in UTF-8. `to_csv` is far slower, and Arrow's own writer puts every text in quotes.

    >>> b"".join(csv_pieces(pd.DataFrame({"a": ["x,y", None], "b": [1, 2]}))).splitlines()
    [b'a,b', b'"x,y",1', b',2']
    """
    yield _lines([_cells(pa.array([str(name)])) for name in frame])
    columns = [_column(values) for _, values in frame.items()]
    for start in range(0, len(frame), _ROWS_IN_A_PIECE):
        yield _lines([column[start : start + _ROWS_IN_A_PIECE] for column in columns])


def _column(values: pd.Series) -> pa.Array:
    column = pa.array(values.astype("str") if values.dtype in (bool, object) else values)
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if isinstance(column, pa.DictionaryArray):
        return pa.DictionaryArray.from_arrays(column.indices, _cells(column.dictionary))
    return _cells(column)


def _cells(column: pa.Array) -> pa.Array:
    texts = column.cast(pa.large_string())
    characters = bytes(texts.buffers()[2] or b"")
    if not any(mark in characters for mark in _SPECIAL.encode()):
        return texts
    quoted = pc.binary_join_element_wise(_text(""), pc.replace_substring(texts, '"', '""'), _text(""), _text('"'))
    return pc.if_else(pc.match_substring_regex(texts, f"[{_SPECIAL}]"), quoted, texts)


def _lines(columns: list[pa.Array]) -> bytes:
    cells = (column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column for column in columns)
    lines = pc.binary_join_element_wise(*cells, _text(","), null_handling="replace")
    return (
        bytes(pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _text("\n"))[0].as_buffer()) + b"\n"
    )


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
