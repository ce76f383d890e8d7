"""Bytes to text."""

import re

import chardet

from rulefront.errors import InputError


def decode_text(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that was used."""
    era, size = chardet.EncodingEra.MODERN_WEB, max(len(content), 1)
    encoding = encoding or chardet.detect(content, encoding_era=era, max_bytes=size, compat_names=False)["encoding"]
    if encoding is None:
        raise InputError("The file is not text in any usual encoding. If it is text, name its encoding.")
    try:
        return content.decode(encoding), encoding
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}".') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not text in the encoding {encoding}. Name the file's encoding.") from None


def as_utf8(content: bytes, encoding: str | None = None) -> tuple[bytes, str, list[str]]:
    """The text in UTF-8, the encoding that it had, and notices."""
    text, encoding = decode_text(content, encoding)
    notices = []
    if not (text.isascii() or encoding.lower().startswith("utf")) and (word := re.search(r"[^\0-\x7f]\w{0,9}", text)):
        shown = re.split(r"\W", text[max(word.start() - 9, 0) : word.start()])[-1] + word[0]
        notices = [f'The text was read in the encoding {encoding}. If "{shown}" looks wrong, name another.']
    return content if encoding in ("ascii", "utf-8") else text.encode(errors="replace"), encoding, notices
