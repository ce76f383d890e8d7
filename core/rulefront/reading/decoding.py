"""Bytes to text."""

import chardet

from rulefront.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]


def decode_text(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that was used."""
    if encoding is None:
        guess = chardet.detect(content, max_bytes=max(len(content), 1), include_encodings=_ENCODINGS)
        encoding = guess["encoding"] or "utf-8"
    try:
        return content.decode(encoding), encoding
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}".') from None
    except UnicodeError:
        raise InputError(
            f"The file is not text in the encoding {encoding}. If it is a table, name its encoding."
        ) from None
