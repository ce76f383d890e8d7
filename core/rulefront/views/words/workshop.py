"""What the Workshop says about writing rules, for each task."""

from collections.abc import Callable
from typing import NamedTuple

from rulefront.data.labels import Label, as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.rules.amount_text import RANGE_SHARE, amount_text
from rulefront.rules.deciding.amounts import amount_of

_CONDITIONS = """
The first rule that matches decides. Conditions use `=`, `!=`, `<`, `<=`, `>`, `>=`, `IN`, `NOT IN`, `IS MISSING` and
`IS PRESENT`, joined by `AND` and `OR`. A value with spaces needs quotes, and a column name with spaces needs backticks.
"""
_FOR_CLASSES = f"""
```text
IF age > 30 AND housing = "own" THEN "good"
ELSE IF purpose IN {{"radio/tv", "used car"}} AND (`credit amount` <= 9000 OR MISSING) THEN "good"
ELSE IF income IS MISSING THEN "bad"   # a comment
ELSE "bad"
```{_CONDITIONS}
A scorecard adds up whole points. With `SCORE` for `POINTS FOR`, and `ALWAYS ADD -0.4` for `NEEDS`, any weights do.
```text
POINTS FOR "bad" AGAINST "good"
IF duration > 24 THEN ADD 2
IF housing != "own" THEN ADD 1
NEEDS 2
```
"""
_FOR_AMOUNTS = f"""
```text
IF area > 1700 AND garage = "yes" THEN 265,000
ELSE IF (`year built` <= 1950 OR MISSING) THEN 120,000   # a comment
ELSE 160,000
```{_CONDITIONS}
An amount needs no range. In a sum, every rule that a row matches adds its own amount.
```text
SUM
IF area > 1700 THEN ADD 80,000
IF garage != "yes" THEN ADD -15,000
ALWAYS ADD 150,000
```
"""


class WorkshopWords(NamedTuple):
    """`grammar` is Markdown, and `recounted` tells what is not kept as it was typed."""

    grammar: str
    placeholder: str
    recounted: str
    weighed: str
    nothing_to_suggest: str
    outcome_text: Callable[[Label], str]


WORKSHOP_WORDS: dict[Task, WorkshopWords] = {
    CLASSIFICATION: WorkshopWords(
        grammar=_FOR_CLASSES,
        placeholder='IF column > 30 AND other = "value" THEN "class"\nELSE "other class"',
        recounted="",
        weighed=", with class weights",
        nothing_to_suggest="the rule's rows are of one class, or too few",
        outcome_text=as_text,
    ),
    REGRESSION: WorkshopWords(
        grammar=_FOR_AMOUNTS,
        placeholder='IF column > 30 AND other = "value" THEN 250\nELSE 100',
        recounted=f"Your amounts are kept. The ranges are counted anew, for {RANGE_SHARE:.0%} of the training rows.",
        weighed="",
        nothing_to_suggest="the rule's rows are too alike, or too few",
        outcome_text=lambda label: amount_text(amount_of(label)),
    ),
}
