"""Plain sentences on how a Re-RX rule set came about."""

from collections.abc import Sequence

from rulefront.data.features import Features
from rulefront.learners.c45.paths import LeafPath
from rulefront.learners.rerx.levels import NETWORK_ROWS
from rulefront.rules.conditions import without_needless_gaps
from rulefront.rules.text_writer import premises_text

SAMPLED = f"A network sees a random sample of about {NETWORK_ROWS:,} rows if there are more; the trees are not sampled."
NOTHING_REFINED = "No rule was refined."
NO_NETWORK = "No pruned network led to a tree, so the first tree was built on all rows and columns instead."
NO_TREE = "No split was found, with a network or without one, so the one rule gives the majority class."


def pruned(features: Features, given: Sequence[int], kept: Sequence[int]) -> str:
    dropped = sorted(set(given) - set(kept))
    if not dropped:
        return f"Pruning the network kept every column: {_names(features, kept)}."
    count = f"{len(kept)} of {len(given)} columns"
    return f"Pruning the network kept {count}: {_names(features, kept)}. It dropped {_names(features, dropped)}."


def restarted(attempt: int) -> str:
    return f"The first {'network' if attempt == 1 else f'{attempt} networks'} led to no tree, so another was trained."


def smaller_branches(divisor: int) -> str:
    return f"That tree found a split only with the least size of a branch divided by {divisor}."


def refined(features: Features, path: LeafPath, support: float, error: float, kept: Sequence[int], rules: int) -> str:
    outcome = f"A new network on those rows kept {_names(features, kept)}, and the rule was refined into {rules} rules."
    return f"{_weak_rule(features, path, support, error)} {outcome}"


def not_refined(features: Features, path: LeafPath, support: float, error: float) -> str:
    return f"{_weak_rule(features, path, support, error)} A new network on those rows led to no tree, so it stays."


def _weak_rule(features: Features, path: LeafPath, support: float, error: float) -> str:
    text = premises_text(tuple(without_needless_gaps(condition, features.with_gaps) for condition in path))
    return f"The rule for {text} covered {support:.0%} of the rows with an error rate of {error:.0%}."


def _names(features: Features, positions: Sequence[int]) -> str:
    return ", ".join(f'"{features.columns[position].name}"' for position in positions)
