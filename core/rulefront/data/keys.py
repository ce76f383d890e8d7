"""Columns that name a customer, a patient or the like, who may have several rows."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rulefront.data.copies import fixes_another_column, ranked

_SOMEONE = (
    "customer|cust|client|patient|subject|subj|participant|person|individual|user|member|employee|student|pupil"
    "|borrower|applicant|respondent|policyholder|cardholder|subscriber|donor|player|kunden?|patienten|cliente|paciente"
)
# Alone, these are as likely to name an amount or a count.
_SOMETHING = "account|acct|household|hh|family|policy|loan|contract|card|case|pat|pt|company|firm|device|session|animal"
_NUMBER = "id|uuid|guid|key|no|nr|num|number|nummer|code|ref|identifier"
_KEY = re.compile(
    rf"(unique)?({_SOMEONE}|{_SOMETHING})({_NUMBER})|id({_SOMEONE}|{_SOMETHING})"
    rf"|(id|[pcu]id|[ug]uid|mrn|medicalrecord|ssn|nhs|usubj|iban|msisdn)({_NUMBER})?"
)
_PERHAPS_KEY = re.compile(rf"({_SOMEONE})(name)?")
_ANY_ID = re.compile(r"(?i:[\W_](id|uuid|guid|key)$|^id[\W_])|[a-z](Id|ID)$")
# With fewer values than these, a column is a category, whatever its name.
_FEWEST_KEYS, _FEWEST_IF_UNSURE = 8, 15


def repeating_keys(frame: pd.DataFrame, candidates: Iterable[str]) -> list[str]:
    """Those of the candidates that are keys with repeats, the one with the fewest values first.

    A name such as `store_id` may be a mere category. It is a key if it fixes what other columns hold.
    """
    found = {}
    for name in candidates:
        letters = re.sub(r"[\W_]", "", name.replace("#", "no")).casefold()
        sure, likely = _KEY.fullmatch(letters), _PERHAPS_KEY.fullmatch(letters)
        if not (sure or likely or _ANY_ID.search(name)):
            continue
        values = frame[name].dropna()
        distinct = values.nunique()
        enough = (_FEWEST_KEYS if sure else _FEWEST_IF_UNSURE) <= distinct < len(values)
        if enough and _could_be_codes(values) and (sure or likely or _has_attributes(frame, name)):
            found[name] = distinct
    return sorted(found, key=found.__getitem__)


def _could_be_codes(values: pd.Series) -> bool:
    return values.dtype.kind not in "mMf" or (values.dtype.kind == "f" and bool((values == np.rint(values)).all()))


def _has_attributes(frame: pd.DataFrame, name: str) -> bool:
    return fixes_another_column(ranked(frame), list(frame).index(name))
