"""Bytes to text."""

import chardet

from rulefront.errors import InputError


def decode_text(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that was used."""
    era, size = chardet.EncodingEra.MODERN_WEB, max(len(content), 1)
    encoding = encoding or chardet.detect(content, encoding_era=era, max_bytes=size, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("The file is not text in any usual encoding. If it is text, name its encoding.")
    try:
        return content.decode(encoding), encoding
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}".') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not text in the encoding {encoding}. Name the file's encoding.") from None
