"""Which format a file has. Its content decides, since names are often wrong or lacking."""

import codecs
import re
from collections.abc import Collection
from dataclasses import replace

from rulefront.data import limits
from rulefront.errors import InputError
from rulefront.reading import arff, stored, workbooks
from rulefront.reading.archives import unpacked
from rulefront.reading.decoding import as_utf8
from rulefront.reading.delimited import delimited_grid
from rulefront.reading.grid import CellGrid
from rulefront.reading.options import ReadOptions

FORMATS = "CSV, Excel, Parquet, JSON lines, Stata, SPSS, SAS, ARFF, KEEL or Orange"
_START_BYTES = 2**20
_REFUSED = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive that must be unpacked first",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b": "HTML or XML",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format 3\0": "a database",
    rb"RD[XA]\d\n|X\n\0\0": "R's own data",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"ARROW1": "Feather",
    rb"\x00{12}\xc2\xea\x81\x63": "a SAS catalogue, which must be zipped together with its table",
    rb"\*\*COMPRESSED\*\*": "SAS CPORT, which only SAS reads",
}


def open_grid(content: bytes, name: str, options: ReadOptions, needed: Collection[str] = ()) -> CellGrid:
    content, name, catalogue = unpacked(content, name)
    if content.startswith(workbooks.SIGNATURES):
        return workbooks.workbook_grid(content, options.sheet, options.decimal)
    if content.startswith(b"PAR1\x15") or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        return stored.parquet_grid(content, scoring=bool(needed))
    for signature, (maker, kind) in stored.PACKAGES.items():
        if re.match(signature, content):
            return stored.package_grid(content, maker, kind, options.encoding, catalogue)
    for signature, what in _REFUSED.items():
        if re.match(signature, content):
            raise InputError(f"The file is {what}. A table is read from {FORMATS}.")
    if not re.match(rb"\s*\[\s*\{", content):
        limits.check_lines(content)
    content, encoding, notices = as_utf8(content, options.encoding)
    start = content[:_START_BYTES].decode(errors="ignore")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start[:2000])) > max(2, len(start[:2000]) / 20):
        raise InputError(f"The file is not text in the encoding {encoding}. A table is read from {FORMATS}.")
    if not start or (start.isspace() and content.decode().isspace()):
        raise InputError("The file is empty.")
    content, start = content.removeprefix(codecs.BOM_UTF8), start.removeprefix("\ufeff")
    if arff.START.match(start) or (name.lower().endswith(".arff") and b"@data" in content):
        grid = arff.arff_grid(content.decode(), encoding)
    elif re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*(\[|\]\s*$)', start):
        grid = stored.json_grid(content.decode(), encoding)
    else:
        # A NUL would end its cell early.
        content = content.replace(b"\0", b"")
        # Python's csv module ends lines like this on Windows, unless it is told not to.
        content = content.replace(b"\r\r\n", b"\r\n") if limits.occurrences(content, "\r\r") else content
        grid = delimited_grid(content, encoding, options.separator, needed)
    return replace(grid, notices=(*grid.notices, *notices))
