"""A sentence on the rows that a set leaves undecided."""

from rulefront.metrics.evaluation import Metrics


def abstention_line(metrics: Metrics) -> str:
    """Empty for a set that always answers."""
    if metrics.answered is None:
        return ""
    right = "" if metrics.accuracy_answered is None else f", and is right on {metrics.accuracy_answered:.1%} of those"
    return f"It answers {metrics.answered:.1%} of these rows{right}. Its scores are those of answering them all."
