"""Whose turn it is, when several visitors have runs waiting."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple


class QueuedRun(NamedTuple):
    id: str
    owner: str | None


def in_turn(waiting: Sequence[QueuedRun], going: Sequence[QueuedRun]) -> list[QueuedRun]:
    """Everybody's first run comes before anybody's second. Otherwise they keep their order.

    >>> waiting = [QueuedRun("a2", "ann"), QueuedRun("a3", "ann"), QueuedRun("b1", "bob"), QueuedRun("b2", "bob")]
    >>> [run.id for run in in_turn(waiting, going=[QueuedRun("a1", "ann")])]
    ['b1', 'a2', 'b2', 'a3']
    """
    counts, rounds = Counter(run.owner for run in going), {}
    for run in waiting:
        rounds[run] = counts[run.owner]
        counts[run.owner] += 1
    return sorted(waiting, key=rounds.__getitem__)


def may_start(run: QueuedRun, going: Sequence[QueuedRun], places: int) -> bool:
    """No visitor takes the last place while holding all the others, so that a newcomer starts at once."""
    held = sum(other.owner == run.owner for other in going)
    return len(going) < places and (run.owner is None or held < max(places - 1, 1))


def is_awaited(run_id: str, waiting: Sequence[QueuedRun], going: Sequence[QueuedRun]) -> bool:
    """Whether this is a visitor's run, and another visitor waits who has fewer going."""
    counts = Counter(run.owner for run in going)
    owner = next((run.owner for run in going if run.id == run_id), None)
    return owner is not None and any(counts[run.owner] == 0 or counts[run.owner] + 1 < counts[owner] for run in waiting)
