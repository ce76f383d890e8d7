"""Names and values that are the same but for how they were typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from rulefront.errors import InputError, listing, unknown_name

_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})


def fold(text: str) -> str:
    """What all spellings of a text share: letter case, spacing and a full stop after a word do not count."""
    folded = " ".join(normalize("NFKC", text).casefold().split())
    return folded[:-1] if folded.endswith(".") and folded[-2:-1].isalpha() else folded


def without_zero_decimals(text: str, decimal: str = ".") -> str:
    """Programs write the code 3 as 3.0 once its column has a gap."""
    return re.sub(rf"^(-?\d+)[{decimal}]0+$", r"\1", text)


def find_name(name: str, valid: Iterable[str], what: str = "column") -> str:
    choices = list(valid)
    if name in choices:
        return name
    alike = [choice for choice in choices if fold(choice) == fold(name)]
    if len(alike) > 1:
        raise InputError(f'The {what} "{name}" could be any of {listing(alike)}.')
    if not alike:
        raise InputError(unknown_name(what, name, choices))
    return alike[0]


def known_spellings(texts: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known spelling of each text that is spelled otherwise and resembles exactly one."""

    def key(text: str) -> str:
        # A spreadsheet drops the zeros before a code, and writes 1.5 with its own decimal mark.
        bare = re.sub(r"^0+(?=\d+$)", "", without_zero_decimals(fold(text)).replace(" ", ""))
        return re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", bare)

    exact = set(known)
    alike = defaultdict(list)
    for spelling in exact:
        alike[key(spelling)].append(spelling)
    return {text: found[0] for text in texts if text not in exact and len(found := alike.get(key(text), [])) == 1}


def commonest_spellings(texts: Sequence[str], counts: Sequence[int]) -> dict[str, str]:
    """The commonest spelling of each text that has a commoner one."""
    commonest: dict[str, str] = {}
    ranked = sorted(zip(texts, counts, strict=True), key=lambda pair: (-pair[1], pair[0]))
    chosen = {text: commonest.setdefault(fold(text), text) for text, _ in ranked}
    return {text: spelling for text, spelling in chosen.items() if text != spelling}


def case_may_matter(texts: Iterable[str]) -> bool:
    """Short codes such as the genotypes AA, Aa and aa differ by letter case alone."""
    folded = {fold(text) for text in texts}
    return all(len(text) <= 2 for text in folded) and folded not in _INITIALS
