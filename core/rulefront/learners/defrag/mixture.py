"""A mixture of independent bits and a class, fitted by factorised asymptotic Bayesian inference."""

from typing import NamedTuple

import numpy as np

from rulefront.learners.defrag.bits import Patterns

_FLOOR = 1e-10
_LEAST_GAIN = 1e-6
_LEAST_SHARE = 1e-8
_MOST_ROUNDS = 100
# Early rounds update the memberships less often, so that components do not die before they have found rows.
_EARLY_ROUNDS, _EARLY_UPDATES, _UPDATES = 5, 2, 10
# Keeps exponentials clear of zero and of subnormal numbers, which are slow.
_LEAST_EXPONENT = -300.0


class Mixture(NamedTuple):
    """`rates` is (components, tests + classes): the chance that a component's row meets a test, or has a class.

    `objectives` has the penalised likelihood after each round that was kept.
    """

    shares: np.ndarray
    rates: np.ndarray
    objectives: tuple[float, ...] = ()


def random_start(patterns: Patterns, components: int, random: np.random.Generator) -> tuple[Mixture, np.ndarray]:
    """A mixture, and the weight of each component's members."""
    shares, rates = random.random(components), random.random((components, patterns.table.shape[1]))
    rates[:, patterns.tests :] /= rates[:, patterns.tests :].sum(axis=1, keepdims=True)
    memberships = random.random((components, len(patterns.weights)))
    return Mixture(shares / shares.sum(), rates), memberships / memberships.sum(axis=0) @ patterns.weights


def start_from_rows(patterns: Patterns, components: int, random: np.random.Generator) -> tuple[Mixture, np.ndarray]:
    """The classes take turns to found a component on one of their patterns. Each pattern joins its nearest founder.

    From random rates, the components of small or similar classes merge, and the penalty then starves them.
    """
    table, weights, tests = patterns
    labels = table[:, tests:].argmax(axis=1)
    drawn = np.argsort(random.exponential(size=len(weights)) / weights, kind="stable")
    by_class = drawn[np.argsort(labels[drawn], kind="stable")]
    turns = np.arange(len(by_class)) - labels[by_class].searchsorted(labels[by_class])
    founders = table[by_class[np.argsort(turns, kind="stable")[:components]]]
    # Sharing the class counts for more than all the tests.
    stress = np.where(np.arange(table.shape[1]) < tests, 1, tests + 1)
    nearest = ((founders * stress) @ (2 * table - 1).T).argmax(axis=0)
    members = (nearest == np.arange(len(founders))[:, None]) * weights
    masses = members.sum(axis=1)
    return Mixture(masses / masses.sum(), members @ table / masses[:, None]), masses


def fit_mixture(patterns: Patterns, mixture: Mixture, masses: np.ndarray, penalised: bool) -> Mixture:
    """Without the penalty, this is ordinary expectation-maximisation."""
    table, weights, tests = patterns
    price = (1 + table.shape[1]) / 2 if penalised else 0.0
    slopes, intercepts = _log_terms(mixture, tests)
    for done in range(_MOST_ROUNDS):
        updates = _EARLY_UPDATES if done < _EARLY_ROUNDS else _UPDATES
        members, bound = _memberships(slopes @ table.T + intercepts[:, None], weights, masses, price, updates)
        masses, sums = members.sum(axis=1), members @ table
        # The likelihood is linear in these sums, which gives the entropy without a logarithm per row and component.
        entropy = bound - np.vdot(slopes, sums) - intercepts @ masses
        alive = masses > _LEAST_SHARE * weights.sum()
        masses, sums = masses[alive], sums[alive]
        proposed = Mixture(masses / masses.sum(), sums / masses[:, None])
        slopes, intercepts = _log_terms(proposed, tests)
        objective = np.vdot(slopes, sums) + intercepts @ masses + entropy - price * np.log1p(masses).sum()
        if done and objective - mixture.objectives[-1] < _LEAST_GAIN:
            break
        mixture = proposed._replace(objectives=(*mixture.objectives, float(objective)))
    return mixture


def _log_terms(mixture: Mixture, tests: int) -> tuple[np.ndarray, np.ndarray]:
    """A pattern's log-probability in a component is its line of the table times the slopes, plus the intercept."""
    slopes = np.log(np.maximum(mixture.rates, _FLOOR))
    unmet = np.log(np.maximum(1 - mixture.rates[:, :tests], _FLOOR))
    slopes[:, :tests] -= unmet
    return slopes, np.log(np.maximum(mixture.shares, _FLOOR)) + unmet.sum(axis=1)


def _memberships(
    log_joint: np.ndarray, weights: np.ndarray, masses: np.ndarray, price: float, updates: int
) -> tuple[np.ndarray, float]:
    """Each pattern's weight shared among the components, and the objective without its penalty.

    An update only rescales each component, so the exponentials are taken once.
    """
    peaks = log_joint.max(axis=0)
    joint = np.exp(np.maximum(log_joint - peaks, 2 * _LEAST_EXPONENT))
    before = -np.inf
    for _ in range(updates):
        handicaps = np.minimum(price / (1 + masses), -_LEAST_EXPONENT)
        scales = np.exp(-handicaps)
        totals = scales @ joint
        portions = weights / totals
        masses = scales * (joint @ portions)
        bound = weights @ np.log(totals) + masses @ handicaps
        objective = bound - price * np.log1p(masses).sum()
        if objective - before < _LEAST_GAIN:
            break
        before = objective
    return joint * portions * scales[:, None], bound + weights @ peaks
