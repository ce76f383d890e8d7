"""What several learners tell the reader about a set."""

from collections.abc import Iterable, Sequence

from rulefront.errors import listing
from rulefront.learners.training import Training


def on_sample(seen: int, training: Training, done: str = "Rules were chosen") -> list[str]:
    return [f"{done} on a sample of {seen:,} of the {len(training):,} rows."] if seen < len(training) else []


def on_time_limit(seconds: float | None) -> str:
    return f"The time limit of {seconds or 0:g} s was reached: this is the best set found by then."


def on_alternative(without: Sequence[str]) -> str:
    avoiding = f" that avoided {listing(without)}" if without else ""
    return f"An alternative: the best tree of a short search{avoiding}."


def on_unpredicted(predicted: Iterable[int], training: Training) -> list[str]:
    """`predicted` are the rules' classes, as positions."""
    named = set(predicted)
    unnamed = [label for position, label in enumerate(training.classes) if position not in named]
    return [f"No rule predicts {listing(unnamed)}."] if unnamed else []
