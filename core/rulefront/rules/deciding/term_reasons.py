"""The reasons of an additive set: the terms that a row meets and that speak for its class, then those it escapes."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.conditions import AllOf, AnyOf, Threshold
from rulefront.rules.deciding.reasons import Reason, Slot, facts_in, failings, in_words, slot_of, slots_by_column
from rulefront.rules.readings import Linear, Sums
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import signed

# A linear term is ranked by the band that its number is in, so that the order of the reasons is fixed.
_BANDS = 8


def slots_of_terms(terms: Sequence[Rule], sums: Sums, label: Label) -> list[Slot]:
    total = sums.scored.index(label) if label in sums.scored else 0
    met: list[tuple[float, Slot]] = []
    escaped: list[tuple[float, Rule]] = []
    for term in terms:
        pull, points = sums.toward(label, term.weights), term.weights[total]
        if term.linear:
            met += _bands(term.linear, pull)
        elif pull > 0:
            ending = f" ({signed(points)} point{'s' * (abs(points) != 1)})" if sums.per_point else ""
            met.append((pull, slot_of_term(term, ending)))
        elif pull < 0:
            escaped.append((-pull, term))
    slots = [slot for _, slot in sorted(met, key=lambda entry: -entry[0])]
    if sums.per_point:
        for _, term in sorted(escaped, key=lambda entry: -entry[0]):
            slots.append(slot_of(failings(term), f" (0 points instead of {signed(term.weights[total])})"))
        return slots
    said = {reason.text for slot in slots for reason in slot}
    by_column = slots_by_column(fact for pull, term in escaped for fact in failings(term, pull))
    unsaid = (tuple(reason for reason in slot if reason.text not in said) for slot in by_column.values())
    return [*slots, *filter(None, unsaid)]


def slot_of_term(term: Rule, ending: str) -> Slot:
    if len(term.premises) == 1 and not isinstance(term.premises[0], AllOf | AnyOf):
        return slot_of(facts_in(term.premises, 0), ending)
    whole = term.whole_premise
    return (Reason(in_words(whole) + ending, term.premises),)


def _bands(term: Linear, pull: float) -> Iterator[tuple[float, Slot]]:
    """A number speaks for a class as far as it is beyond the one that stands in for a gap, which is a typical one."""
    usual = min(max(term.if_missing, term.low), term.high)
    end = term.high if pull > 0 else term.low
    if not pull or end == usual:
        return
    starts = np.linspace(usual, end, _BANDS, endpoint=False).tolist()
    beyond = [Threshold(term.column, ">" if pull > 0 else "<", start, codes=term.codes) for start in starts]
    for band, start in enumerate(beyond):
        guards = (start, *(~later for later in beyond[band + 1 : band + 2]))
        yield pull * (end - usual) * (band + 0.5) / _BANDS, (Reason(in_words(beyond[0]), guards),)
