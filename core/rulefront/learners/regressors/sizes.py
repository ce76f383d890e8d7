"""The sizes that a method offers as its front, and the least rows that a rule rests on."""

from typing import Any

import numpy as np

from rulefront.learners.declaration import Whole, parameter

MOST_OFFERED = 32
_USUAL_COUNT = 13


def sizes_to_offer(trials: int, fewest: int = 2, most: int = MOST_OFFERED) -> list[int]:
    """As near to a geometric series as whole numbers allow. Only a thorough search fills in the larger sizes."""
    count = min(trials, max(_USUAL_COUNT, trials // 3), most - fewest + 1)
    if count == 1:
        return [round((fewest * most) ** 0.5)]
    return np.maximum(np.geomspace(fewest, most, count).round(), fewest + np.arange(count)).astype(int).tolist()


def least_rows_parameter() -> Any:
    help = "Every rule rests on at least this many training rows. If not set, a tenth of them, but from 3 to 10."
    return parameter(None, "Least rows per rule", help, Whole(1, 10**9), in_form=True)
