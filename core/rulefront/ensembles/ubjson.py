"""A reader for Universal Binary JSON, as far as XGBoost writes it."""

import struct
from collections.abc import Iterator
from typing import Any

_NUMBERS = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q", b"d": "f", b"D": "d"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def read_ubjson(content: bytes, most_values: int) -> Any:
    """Damage raises a ValueError or a LookupError. Every value takes up a byte, so a false count cannot run on.

    A typed array counts as one of `most_values`.
    """
    return _Reader(content, most_values).value()


class _Reader:
    def __init__(self, content: bytes, most_values: int) -> None:
        self._content = content
        self._position = 0
        self._values_left = most_values

    def value(self) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise ValueError("there are more values than a model has")
        marker = self._take(1)
        if marker == b"{":
            return {self._text(): self.value() for _ in self._members(b"}")}
        if marker == b"[":
            return self._typed_array() if self._skip(b"$") else [self.value() for _ in self._members(b"]")]
        if marker == b"S":
            return self._text()
        return _CONSTANTS[marker] if marker in _CONSTANTS else self._numbers(marker, 1)[0]

    def _members(self, closing: bytes) -> Iterator[object]:
        if self._skip(b"#"):
            yield from range(self._count())
        else:
            while not self._skip(closing):
                yield None

    def _typed_array(self) -> list[Any]:
        marker = self._take(1)
        if not self._skip(b"#"):
            raise ValueError("a typed array has no count")
        return self._numbers(marker, self._count())

    def _text(self) -> str:
        return self._take(self._count()).decode()

    def _count(self) -> int:
        count = self._numbers(self._take(1), 1)[0]
        if not isinstance(count, int) or count < 0:
            raise ValueError("a length is not a count")
        return count

    def _numbers(self, marker: bytes, count: int) -> list[Any]:
        packed = self._take(count * struct.calcsize(">" + _NUMBERS[marker]))
        return list(struct.unpack(f">{count}{_NUMBERS[marker]}", packed))

    def _skip(self, marker: bytes) -> bool:
        found = self._content.startswith(marker, self._position)
        self._position += found
        return found

    def _take(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._content):
            raise ValueError("the data is cut short")
        return self._content[start : self._position]
