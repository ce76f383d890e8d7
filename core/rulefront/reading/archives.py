"""The table inside a compressed file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from rulefront.data import limits
from rulefront.errors import InputError, listing
from rulefront.reading.grid import refusing
from rulefront.reading.workbooks import is_workbook

_STREAMS: dict[bytes, Callable[[Any], Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_ENCLOSURE = re.compile(
    r"(?i)(^|/)(\.\w|__MACOSX/|readme|(index|thumbs\.db|licen[cs]e\b[^/.]*(\.txt)?)$)"
    r"|(/|\.(md|pdf|docx?|html?|names|ini|sas7bcat))$"
)


def unpacked(content: bytes, name: str) -> tuple[bytes, str, bytes | None]:
    """The table's own content and name, and the SAS catalogue of labels that was zipped with it."""
    for signature, opened in _STREAMS.items():
        if re.match(signature, content):
            with refusing("a compressed file"):
                limits.check_stream(opened(io.BytesIO(content)))
                return opened(io.BytesIO(content)).read(), re.sub(r"(?i)\.(gz|bz2|xz)$", "", name), None
    if not content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return content, name, None
    with refusing("a workbook or a zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        parts = archive.namelist()
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()))
        if is_workbook(archive):
            return content, name, None
        tables = [part for part in parts if not _ENCLOSURE.search(part)]
        # A text file that is larger than the table beside it may be the data, and that table its codebook.
        sizes = {part: archive.getinfo(part).file_size for part in tables}
        largest = max((sizes[part] for part in tables if not part.lower().endswith(".txt")), default=0)
        tables = [part for part in tables if not part.lower().endswith(".txt") or sizes[part] >= largest]
        if len(tables) != 1:
            raise InputError(f"A zip archive must hold one table, and this holds {listing(tables or parts) or 'none'}.")
        if archive.getinfo(tables[0]).flag_bits & 1:
            raise InputError("The zip archive has a password. Unpack it, and give the table that is inside.")
        limits.check_file_size(sizes[tables[0]], "unpacks to")
        catalogues = (archive.read(part) for part in parts if re.search(r"(?i)(^|/)[^./][^/]*\.sas7bcat$", part))
        return archive.read(tables[0]), PurePath(tables[0]).name, next(catalogues, None)
