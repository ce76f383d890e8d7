"""What a comparison's figures rest on. It is kept with a run, so that the headline needs none of the table."""

import base64
import json
import zlib
from dataclasses import dataclass

import numpy as np

from rulefront.data.limits import MAX_ROWS


@dataclass(frozen=True, eq=False)
class Basis:
    """`y` and `groups` are those of the rows that judge the trials, in the order of the solutions' `answers`.

    `division` says how the rows were divided. `notices` are all that the user should know before any result, and
    `warnings` those of them that bear on trusting it. A run from before this was kept has none of it.
    """

    division: str = ""
    notices: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    y: np.ndarray | None = None
    groups: np.ndarray | None = None
    fresh_test_rows: bool = True

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"y": packed(self.y), "groups": packed(self.groups)})

    @staticmethod
    def from_json(text: str | None) -> "Basis":
        if text is None:
            return Basis()
        data = json.loads(text)
        texts = {name: tuple(data[name]) for name in ("notices", "warnings")}
        return Basis(**data | texts | {name: unpacked(data[name]) for name in ("y", "groups")})


def packed(numbers: np.ndarray | None) -> str | None:
    """A whole number for each row, as short text."""
    return None if numbers is None else base64.b64encode(zlib.compress(numbers.astype("<u4").tobytes(), 3)).decode()


def unpacked(text: str | None) -> np.ndarray | None:
    if text is None:
        return None
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 4 * MAX_ROWS), "<u4").astype(np.intp)
