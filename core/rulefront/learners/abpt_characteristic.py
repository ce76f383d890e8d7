"""Pattern trees that say all they can about a class without losing accuracy."""

from dataclasses import dataclass, replace

from rulefront.learners.abpt import AbptClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class CharacteristicAbptClassifier(AbptClassifier):
    """Alternating Boolean pattern trees (Beck, Fürnkranz and Huynh 2024): the largest of the most accurate."""

    method = replace(
        AbptClassifier.method,
        name="abpt_characteristic",
        title="Characteristic pattern trees",
        description="Longer AND/OR descriptions, whose spare conditions stand in when a value is missing.",
    )
    characteristic = True
