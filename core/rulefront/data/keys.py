"""Columns that name a customer, a patient or the like, who may have several rows."""

import re
from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from rulefront.data.copies import fixes_another_column, owns_few_rows, ranked

_SOMEONE = (
    "customer|cust|client|patient|subject|subj|participant|person|individual|user|member|employee|student|pupil"
    "|borrower|applicant|respondent|policyholder|cardholder|subscriber|donor|player|driver|worker|visitor|guest|shopper"
    "|buyer|seller|kunden?|patienten|cliente|paciente"
)
# Alone, these are as likely to name an amount or a count.
_SOMETHING = "account|acct|household|hh|family|policy|loan|contract|card|case|pat|pt|company|firm|device|session|animal"
_ID, _NUMBER = "id|uuid|guid|key|identifier", "no|nr|num|number|nummer|code|ref"
# Each pattern of names, with the values that it takes. With fewer, the column is a category or a count.
_KEY_NAMES = {
    rf"(unique)?({_SOMEONE})({_ID}|{_NUMBER})|({_SOMETHING})({_ID})|id({_SOMEONE}|{_SOMETHING})": 8,
    rf"(id|[pcu]id|[ug]uid|mrn|medicalrecord|ssn|nhs|usubj|iban|msisdn)({_ID}|{_NUMBER})?": 8,
    rf"({_SOMEONE})(name)?": 15,
    rf"({_SOMETHING})({_NUMBER})": 30,
}
_ANY_ID = re.compile(r"(?i:[\W_](id|uuid|guid|key)$|^id[\W_])|[a-z](Id|ID)$")
_FEWEST_IF_UNSURE, _TOO_MANY_FOR_A_CATEGORY = 15, 200
# How far beyond chance the rows of one value agree in their label, if the label is the case's and not the row's.
_SAME_LABEL = 0.8
# Numbers that count cases lie closer together than this, on average.
_SPARSEST = 10


def repeating_keys(frame: pd.DataFrame, target: str, candidates: Iterable[str]) -> list[str]:
    """Those of the candidates that are keys with repeats. The first is the one to group the rows by.

    That is the finest key, or the coarsest that holds it whole, as a customer holds accounts.
    """
    evidence = _KeyEvidence(frame, target)
    keys = sorted((name for name in candidates if evidence.is_key(name)), key=lambda name: frame[name].nunique())
    holding = (name for name in keys if frame.groupby(keys[-1], observed=True)[name].nunique().max() <= 1)
    return list(dict.fromkeys([next(holding), *keys])) if keys else []


def is_named_as_key(name: Hashable, frame: pd.DataFrame) -> bool:
    """Whether a column's name says that it is a key, and it has enough values to be one."""
    letters = _letters(str(name))
    needed = (count for pattern, count in _KEY_NAMES.items() if re.fullmatch(pattern, letters))
    return any(frame[name].nunique() >= count for count in needed) and _could_be_codes(frame[name].dropna())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.replace("#", "no")).casefold()


class _KeyEvidence:
    """A name such as `store_id` may be a mere category. It is a key if it fixes the label, or other columns."""

    def __init__(self, frame: pd.DataFrame, target: str) -> None:
        self._frame, self._target = frame, target

    def is_key(self, name: str) -> bool:
        values = self._frame[name]
        suggestive = _ANY_ID.search(name) or re.fullmatch(_SOMETHING, _letters(name))
        if is_named_as_key(name, self._frame):
            return bool(values.nunique() < values.count())
        if not (suggestive or (values.dtype == "category" and owns_few_rows(values))):
            return False
        if not _could_be_codes(values.dropna()):
            return False
        distinct = values.nunique()
        if not _FEWEST_IF_UNSURE <= distinct < values.count():
            return False
        if _ANY_ID.search(name) and distinct >= _TOO_MANY_FOR_A_CATEGORY:
            return True
        # A numeric `loan` may be an amount, which rules should use.
        if not _ANY_ID.search(name) and suggestive and values.dtype.kind == "f":
            return self._fixes_the_label(name) and bool(values.max() - values.min() < _SPARSEST * distinct)
        if suggestive:
            return self._fixes_the_label(name) or self._has_attributes(name, _FEWEST_IF_UNSURE)
        return self._has_attributes(name)

    def _fixes_the_label(self, name: str) -> bool:
        labels = self._frame[self._target]
        codes = pd.Series(labels.factorize()[0], labels.index)
        previous = codes.groupby(self._frame[name], observed=True).shift().dropna()
        by_chance = (labels.value_counts(normalize=True) ** 2).sum()
        agreeing = (codes[previous.index] == previous).mean()
        return len(previous) >= len(labels) / 2 and bool(agreeing - by_chance >= _SAME_LABEL * (1 - by_chance))

    def _has_attributes(self, name: str, *fewest_pairs: int) -> bool:
        return fixes_another_column(self._ranks, list(self._frame).index(name), *fewest_pairs)

    @cached_property
    def _ranks(self) -> np.ndarray:
        return ranked(self._frame)


def _could_be_codes(values: pd.Series) -> bool:
    return values.dtype.kind not in "mMf" or (values.dtype.kind == "f" and bool((values == np.rint(values)).all()))
