"""Labels that a few rows have by mistake. Scored as classes, each would count as much as a real one."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

import pandas as pd

from rulefront.data.labels import Label, as_text, plain
from rulefront.data.wording import counted

# A label is no class if it has fewer rows than this, and at most this share of them.
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.02
# A label nearly like another, which has many times its rows, is a slip if it has at most this many rows, or this share.
_TIMES_COMMONER, _MOST_SLIPS, _SHARE_OF_SLIPS = 15, 10, 0.015
_SMALL_CLASS = 10


def stray_labels(labels: pd.Series) -> dict[Label, str]:
    """By stray label, a phrase that names it. At least two classes are left."""
    counts = {plain(label): int(rows) for label, rows in labels.value_counts().items() if rows}
    found: dict[Label, str] = {}
    for place, (label, rows) in enumerate(counts.items()):
        few = rows <= max(_MOST_SLIPS, _SHARE_OF_SLIPS * len(labels))
        common = (as_text(other) for other in counts if few and counts[other] >= _TIMES_COMMONER * rows)
        meant = next((other for other in common if _is_slip(as_text(label), other)), None)
        rare = place - len(found) >= 2 and rows < _FEWEST_ROWS and rows <= _LEAST_SHARE * len(labels)
        if (meant is not None or rare) and len(counts) - len(found) > 2:
            guess = "" if meant is None else f', perhaps a slip for "{meant}"'
            found[label] = f'"{as_text(label)}" ({counted(rows, "row")}{guess})'
    return found


def small_class_warnings(labels: pd.Series) -> list[str]:
    """For labels that are kept as classes, though they may be slips."""
    counts, strays = labels.value_counts(), stray_labels(labels)
    counts = counts[counts > 0]
    small = counts.index[2:][(counts.iloc[2:] < _SMALL_CLASS) & (counts.iloc[2:] * _TIMES_COMMONER <= counts.iloc[0])]
    names = [strays.get(plain(label), f'"{as_text(label)}" ({counted(counts[label], "row")})') for label in small]
    names += [text for text in strays.values() if text not in names]
    warning = f"Each class counts equally in the score, even one as rare as {', '.join(names[:8])}. Correct any slips."
    return [warning] if names else []


def _is_slip(text: str, meant: str) -> bool:
    """In another case, or with one letter wrong, lost or added, or some swapped.

    Steps of a scale, such as "stage 4", "type B", "A-" and "AAA", are no slips for their neighbours.
    """
    words, others = (re.findall(r"[^\W\d_]+|\d+|[-+<>=]", each) for each in (text, meant))
    differing = [(a, b) for a, b in zip(words, others, strict=False) if a.casefold() != b.casefold()]
    if len(words) != len(others) or len(differing) > 1:
        return False
    if not differing:
        return any(map(str.isalpha, text))
    written, word = (each.casefold() for each in differing[0])
    is_code = (
        len(word) < 2 or re.fullmatch("[ivx]+", word) or all(re.fullmatch("[A-E]+", each) for each in differing[0])
    )
    if is_code or not word.isalpha():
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
