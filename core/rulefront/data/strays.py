"""Labels that a few rows have by mistake. Scored as classes, each would count as much as a real one."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

import pandas as pd

from rulefront.data.labels import Label, as_text, plain
from rulefront.data.wording import counted

# A label is no class if it has fewer rows than this, and under this share of them.
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.01
# A label nearly like another, which has many times its rows, is a slip of the keyboard.
_TIMES_COMMONER, _MOST_SLIPS = 15, 10


def stray_labels(labels: pd.Series) -> dict[Label, str]:
    """By stray label, a phrase that names it. The two commonest labels are always classes."""
    counts = {plain(label): int(rows) for label, rows in labels.value_counts().items() if rows}
    found = {}
    for label, rows in list(counts.items())[2:]:
        few = rows < max(_MOST_SLIPS, _LEAST_SHARE * len(labels))
        common = (as_text(other) for other in counts if few and counts[other] >= _TIMES_COMMONER * rows)
        meant = next((other for other in common if _is_slip(as_text(label), other)), None)
        if meant is not None or rows < min(_FEWEST_ROWS, _LEAST_SHARE * len(labels)):
            guess = "" if meant is None else f', perhaps a slip for "{meant}"'
            found[label] = f'"{as_text(label)}" ({counted(rows, "row")}{guess})'
    return found


def _is_slip(text: str, meant: str) -> bool:
    """One letter wrong, lost or added, or two swapped. "stage 4" and "type B" are no slips for their neighbours."""
    words, others = (re.findall(r"[^\W\d_]+|\d+", each.casefold()) for each in (text, meant))
    differing = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
    if len(words) != len(others) or len(differing) > 1:
        return False
    if not differing:
        return text.casefold() == meant.casefold() or any(map(str.isalpha, text))
    written, word = differing[0]
    if not word.isalpha() or len(word) < 2 or re.fullmatch("[ivx]+", word):
        return False
    matched = sum(block.size for block in SequenceMatcher(None, written, word).get_matching_blocks())
    return sorted(written) == sorted(word) or (max(len(written), len(word)) - matched == 1 and matched >= 2)


def without_labels(frame: pd.DataFrame, target: str, labels: Collection[Label]) -> pd.DataFrame:
    if not labels:
        return frame
    kept = frame[~frame[target].isin(list(labels))].reset_index(drop=True)
    if kept[target].dtype == "category":
        kept[target] = kept[target].cat.remove_unused_categories()
    return kept
