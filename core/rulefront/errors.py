"""The error that the front ends show as a message, and help for wording it."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause."""


class TableWarning(UserWarning):
    """Something in a table could mislead, though rules can be learned from it."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, for a message."""
    shown = [f'"{name}"' for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + " and more" * (len(shown) > most)


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that `name` most resembles, letter case aside."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    matches = get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def unknown_name(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that there is no such thing, and point to the nearest one or to the choices."""
    choices = list(valid)
    match = nearest(name, choices)
    hint = f'Did you mean "{match}"?' if match is not None else f"The choices are {listing(choices, 20)}."
    return f'There is no {what} "{name}". {hint}' if choices else f'There is no {what} "{name}".'


def reason_for(error: BaseException) -> str:
    """One line on a failure. An unexpected one keeps its type, for a bug report."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".splitlines()[0]
