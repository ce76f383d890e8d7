"""A set of each kind that versions 2 and 3 of the formats added, over the columns of `mixed_table`."""

TEXTS = {
    "additive": """SCORE "high" AGAINST "low"
IF colour = "red" AND (age > 40 OR MISSING) THEN ADD 2
IF `net income` <= 18000 THEN ADD -1.8
PER age FROM 20 TO 60 MISSING 33 ADD 0.02
ALWAYS ADD -0.9""",
    "additive by class": """SCORE "high", "low", "mid"
IF colour IN {"blue", "red"} THEN ADD 2 TO "high" AND ADD -1 TO "low"
IF age > 50 THEN ADD 2.5 TO "mid"
PER age FROM 20 TO 60 MISSING 33 ADD 0.02 TO "low"
ALWAYS ADD -0.5 TO "high" AND ADD -0.75 TO "low\"""",
    "scorecard": """POINTS FOR "high" AGAINST "low"
IF colour = "red" THEN ADD 2
IF age > 40 THEN ADD 1
IF age > 55 THEN ADD 1
NEEDS 2
LOG ODDS -2.2 PLUS 1.3 PER POINT""",
    "scorecard by class": """POINTS FOR "high", "low", "mid"
IF colour = "red" THEN ADD 2 TO "high"
IF age > 40 THEN ADD 1 TO "high" AND ADD 3 TO "mid"
IF age <= 30 THEN ADD 1 TO "low"
LOG ODDS -2.2 PLUS 1.3 PER POINT FOR "high"
LOG ODDS -1 PLUS 2 PER POINT FOR "low"
LOG ODDS -3 PLUS 0.9 PER POINT FOR "mid\"""",
    "patterns": """PATTERN TREES
DEFINE c1 AS colour = "red" OR (age > 50 AND colour = "blue")
IF age > 30 AND c1 THEN "high"
ELSE IF age <= 25 OR colour = "green" THEN "low"
ELSE "low\"""",
    "graded": """GRADED PATTERN TREES
DEFINE c1 AS colour = "red" WORTH 0.8 ELSE 0.2 OR age > 50 WORTH 0.7 ELSE 0.3
IF age > 30 WORTH 0.9 ELSE 0.1 AND c1 THEN "high"
IF age <= 40 WORTH 0.75 ELSE 0.35 THEN "low\"""",
    "nearest rule": """IF age > 50 SUPPORTED BY colour = "red" AND `net income` > 20000 THEN "high"
IF age <= 30 AND colour != "red" THEN "low"
ELSE "low"
UNMATCHED BY NEAREST RULE""",
    "abstaining": """IF age > 50 SUPPORTED BY colour = "red" AND `net income` > 20000 THEN "high"
IF age <= 30 AND colour != "red" THEN "low"
ELSE "low"
UNMATCHED BY NEAREST RULE
ABSTAIN BELOW 0.5 MARGIN 0.2""",
    "nearest box": """IF age > 50 AND age <= 70 AND colour = "red" THEN "high"
    MISSING age COUNTS 0.12
    MISSING colour COUNTS 0.7
IF age <= 30 AND colour != "red" THEN "low"
ELSE "low"
UNMATCHED BY NEAREST BOX
    COLUMN age SPANS 60""",
}

WITH_CUTOFFS = {
    "additive with a cut-off": TEXTS["additive"] + "\nCUTOFF -0.35",
    "additive with cut-offs": TEXTS["additive by class"]
    + '\nCUTOFF 1.2 FOR "high"\nCUTOFF -0.9 FOR "low"\nCUTOFF 0 FOR "mid"',
    "scorecard with a cut-off": TEXTS["scorecard"].replace("NEEDS 2", "NEEDS 1"),
    "graded with odds": TEXTS["graded"]
    + '\nLOG ODDS -1.5 PLUS 6 PER LEAD FOR "high"\nLOG ODDS 1.2 PLUS 5 PER LEAD FOR "low"'
    + '\nLOG ODDS -2 PLUS 0.5 PER LEAD FOR "mid"',
}
TEXTS |= WITH_CUTOFFS
