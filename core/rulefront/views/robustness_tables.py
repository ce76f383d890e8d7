"""Scores under blanking, as a sentence and a table."""

from collections.abc import Mapping, Sequence

from rulefront.analysis.robustness import Curve
from rulefront.metrics.axes import Axes
from rulefront.views.markup import render

TYPICAL_SHARE = 0.3
_SHARES_LISTED = (0.0, 0.1, TYPICAL_SHARE, 0.5)


def blanking_verdict(curves: Mapping[str, Curve], axes: Axes, chance: float) -> str:
    """Which sets are ahead without blanks, and which with a typical share. A lead within `chance` is none."""
    (before, whole), (after, blanked) = (_leaders(curves, share, axes, chance) for share in (0.0, TYPICAL_SHARE))
    opening = f"With {TYPICAL_SHARE:.0%} of values blanked,"
    level = "all" if len(before) == len(curves) > 2 else _all_of(before)
    standing = "is ahead, at" if len(before) == 1 else "cannot be told apart, and the best reaches"
    at_first = f"With none blanked, {level} {standing} {whole}."
    if len(curves) == 1:
        verdict = f"{opening} {after[0]} goes from {whole} to {blanked}."
    elif len(after) > 1:
        verdict = f"{opening} {_all_of(after)} cannot be told apart, and the best reaches {blanked}. {at_first}"
    elif before == after:
        verdict = f"{opening} {after[0]} is still ahead, though it goes from {whole} to {blanked}."
    else:
        verdict = f"{opening} {after[0]} is ahead, at {blanked}. {at_first}"
    abstaining = [name for name, curve in curves.items() if curve.answered]
    return verdict + (f" Rows left undecided by {_all_of(abstaining)} count as errors." if abstaining else "")


def blanking_html(curves: Mapping[str, Curve], axes: Axes) -> str:
    shares = [share for share in next(iter(curves.values())).shares if share in _SHARES_LISTED]
    lines = []
    for name, curve in curves.items():
        places = [curve.shares.index(share) for share in shares]
        lines.append((name, *(axes.format(curve.mean[place]) for place in places)))
        if curve.answered:
            lines.append(("    rows answered", *(f"{curve.answered[place]:.0%}" for place in places)))
    return render("tables", "table", ["Blanked", *(f"{share:.0%}" if share else "None" for share in shares)], lines)


def _leaders(curves: Mapping[str, Curve], share: float, axes: Axes, chance: float) -> tuple[list[str], str]:
    """The best score, and the sets that are level with it as printed, or by the luck of the rows and the masks."""
    at = {name: curve.shares.index(share) for name, curve in curves.items()}
    scores = {name: curve.mean[at[name]] for name, curve in curves.items()}
    first = (min if axes.lower_is_better else max)(scores, key=scores.__getitem__)
    low = min(curves[first].low[at[first]], scores[first] - chance)
    high = max(curves[first].high[at[first]], scores[first] + chance)
    best = axes.format(scores[first])
    return [name for name, score in scores.items() if low <= score <= high or axes.format(score) == best], best


def _all_of(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
