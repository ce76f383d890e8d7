"""Scores under blanking, as a sentence and a table."""

from collections.abc import Mapping

from rulefront.analysis.robustness import Curve
from rulefront.metrics.axes import COST, Axes
from rulefront.views.markup import render

TYPICAL_SHARE = 0.3
_SHARES_LISTED = (0.0, 0.1, TYPICAL_SHARE, 0.5)


def blanking_verdict(curves: Mapping[str, Curve], axes: Axes) -> str:
    """Which set is ahead without blanks, and which with a typical share."""

    def best(share: float) -> tuple[str, str]:
        scores = {name: curve.mean[curve.shares.index(share)] for name, curve in curves.items()}
        name = (min if axes.score == COST else max)(scores, key=scores.__getitem__)
        return name, axes.format(scores[name])

    (before, whole), (after, blanked) = best(0.0), best(TYPICAL_SHARE)
    opening = f"With {TYPICAL_SHARE:.0%} of values blanked,"
    if len(curves) == 1:
        return f"{opening} {after} goes from {whole} to {blanked}."
    place = curves[after].shares.index(TYPICAL_SHARE)
    low, high = curves[after].low[place], curves[after].high[place]
    close = any(low <= curve.mean[place] <= high for name, curve in curves.items() if name != after)
    doubt = " The lead is within what the choice of mask changes." * close
    if before == after:
        return f"{opening} {after} is still ahead, though it goes from {whole} to {blanked}.{doubt}"
    return f"{opening} {after} is ahead, at {blanked}.{doubt} With none blanked it is {before}, at {whole}."


def blanking_html(curves: Mapping[str, Curve], axes: Axes) -> str:
    shares = [share for share in next(iter(curves.values())).shares if share in _SHARES_LISTED]
    lines = [(name, *(axes.format(c.mean[c.shares.index(share)]) for share in shares)) for name, c in curves.items()]
    return render("tables", "table", ["Blanked", *(f"{share:.0%}" if share else "None" for share in shares)], lines)
