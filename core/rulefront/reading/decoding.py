"""Bytes to text."""

import codecs
import re
from contextlib import suppress

import chardet
import pyarrow as pa

from rulefront.errors import InputError

_SAMPLE_BYTES = 2**16


def decode_text(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that was used."""
    encoding = encoding or _detected(content)
    try:
        return content.decode(encoding), encoding
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}".') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not text in the encoding {encoding}. Name the file's encoding.") from None


def as_utf8(content: bytes, encoding: str | None = None) -> tuple[bytes, str, list[str]]:
    """The text in UTF-8, the encoding that it had, and notices. Most files are in UTF-8 already, and are not copied."""
    is_ascii = content.isascii()
    if len(content) > _SAMPLE_BYTES and not _has_escapes(content) and (is_ascii or _is_utf8(content)):
        # The start, with a letter to stand for any others outside ASCII, tells chardet all that the whole would.
        start = content[:_SAMPLE_BYTES].decode(errors="ignore") + ("" if is_ascii else "é")
        encoding = encoding or _detected(start.encode())
        with suppress(LookupError):
            name = codecs.lookup(encoding).name
            if name in ("utf-8", "utf-8-sig") or (is_ascii and name == "cp1252"):
                return content.removeprefix(codecs.BOM_UTF8) if name == "utf-8-sig" else content, encoding, []
    text, encoding = decode_text(content, encoding)
    notices = []
    if not encoding.lower().startswith("utf") and (word := re.search(r"[^\0-\x7f]\w{0,9}", text)):
        shown = re.split(r"\W", text[max(word.start() - 9, 0) : word.start()])[-1] + word[0]
        notices = [f'The text was read in the encoding {encoding}. If "{shown}" looks wrong, name another.']
    return text.encode(errors="replace"), encoding, notices


def _detected(content: bytes) -> str:
    era, size = chardet.EncodingEra.MODERN_WEB, max(len(content), 1)
    if encoding := chardet.detect(content, encoding_era=era, max_bytes=size, prefer_superset=True)["encoding"]:
        return encoding
    raise InputError("The file is not text in any usual encoding. If it is text, name its encoding.")


def _has_escapes(content: bytes) -> bool:
    """The NULs of UTF-16, or the escapes with which Japanese and Chinese are written in ASCII."""
    return b"\0" in content or b"\x1b" in content or (b"~" in content and b"~{" in content)


def _is_utf8(content: bytes) -> bool:
    ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(content)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
