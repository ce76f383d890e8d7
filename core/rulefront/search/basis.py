"""What a comparison's figures rest on. It is kept with a run, so that the headline needs none of the table."""

import base64
import json
import zlib
from dataclasses import dataclass

import numpy as np

from rulefront.data.limits import MAX_ROWS


@dataclass(frozen=True, eq=False)
class Basis:
    """`y`, `groups` and `worth` are those of the rows that judge the trials, in the order of a solution's `answers`.
    So are `amounts`, on the scale where they have mean 0 and variance 1.

    `division` says how the rows were divided. `notices` are all that the user should know before any result, and
    `warnings` those of them that bear on trusting it. A run from before this was kept has none of it.
    """

    division: str = ""
    notices: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    y: np.ndarray | None = None
    groups: np.ndarray | None = None
    fresh_test_rows: bool = True
    worth: np.ndarray | None = None
    amounts: np.ndarray | None = None
    # False for later rows, and for a test file.
    random_test_rows: bool = False

    def to_json(self) -> str:
        worth = None if self.worth is None else self.worth.astype("<f4").view("<u4")
        data = vars(self) | {"y": packed(self.y), "groups": packed(self.groups), "worth": packed(worth)}
        del data["amounts"]
        return json.dumps(data if self.amounts is None else data | {"amounts": packed_amounts(self.amounts)})

    @staticmethod
    def from_json(text: str | None) -> "Basis":
        if text is None:
            return Basis()
        data = json.loads(text)
        texts = {name: tuple(data[name]) for name in ("notices", "warnings")}
        if (worth := unpacked(data.get("worth"))) is not None:
            data["worth"] = worth.astype("<u4").view("<f4")
        if "amounts" in data:
            data["amounts"] = unpacked_amounts(data["amounts"])
        return Basis(**data | texts | {name: unpacked(data[name]) for name in ("y", "groups")})


def packed(numbers: np.ndarray | None) -> str | None:
    """A whole number for each row, as short text."""
    return None if numbers is None else base64.b64encode(zlib.compress(numbers.astype("<u4").tobytes(), 3)).decode()


def packed_amounts(amounts: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(amounts.astype("<f8").tobytes(), 3)).decode()


def unpacked_amounts(text: str) -> np.ndarray:
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 8 * MAX_ROWS), "<f8")


def unpacked(text: str | None) -> np.ndarray | None:
    if text is None:
        return None
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 4 * MAX_ROWS), "<u4").astype(np.intp)
