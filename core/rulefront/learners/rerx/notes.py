"""Plain sentences on how a Re-RX rule set came about."""

from collections.abc import Sequence

from rulefront.learners.rerx.levels import NETWORK_ROWS

SAMPLED = f"A network sees a random sample of about {NETWORK_ROWS:,} rows if there are more; the trees are not sampled."
NOTHING_REFINED = "No rule was refined."
NO_NETWORK = "No pruned network led to a tree, so the first tree was built on all rows and columns instead."
NETWORK_MISLED = "The pruned network hid a plain pattern, so the tree was built without it, on all rows."
NO_TREE = "No split was found, with a network or without one, so the one rule gives the majority class."


def pruned(given: Sequence[str], kept: Sequence[str]) -> str:
    dropped = [name for name in given if name not in kept]
    if not dropped:
        return f"Pruning the network kept every column: {_names(kept)}."
    count = f"{len(kept)} of {len(given)} columns"
    return f"Pruning the network kept {count}: {_names(kept)}. It dropped {_names(dropped)}."


def restarted(attempt: int) -> str:
    return f"The first {'network' if attempt == 1 else f'{attempt} networks'} led to no tree, so another was trained."


def smaller_branches(divisor: int) -> str:
    return f"That tree found a split only with the least size of a branch divided by {divisor}."


def refined(text: str, support: float, error: float, kept: Sequence[str], rules: int) -> str:
    outcome = f"A new network on those rows kept {_names(kept)}, and the rule was refined into {rules} rules."
    return f"{_weak_rule(text, support, error)} {outcome}"


def not_refined(text: str, support: float, error: float) -> str:
    return f"{_weak_rule(text, support, error)} A new network on those rows led to no tree, so it stays."


def _weak_rule(text: str, support: float, error: float) -> str:
    return f"The rule for {text} covered {support:.0%} of the rows with an error rate of {error:.0%}."


def _names(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
