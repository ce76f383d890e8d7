"""The one immutable rule set that every learner returns."""

import html
import json
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import Features, as_frame
from rulefront.data.records import to_data
from rulefront.data.saving import replace_file
from rulefront.data.task import REGRESSION, Task
from rulefront.errors import InputError
from rulefront.reading.frames import read_like
from rulefront.reading.profiles import Profile
from rulefront.rules.bitsets import RowSets
from rulefront.rules.coding import with_codes
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding import way_of
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.deciding.records import Decisions, Outcome
from rulefront.rules.deciding.way import Way, in_class_order
from rulefront.rules.json_format import JSON_VERSION, parse_json, write_json
from rulefront.rules.model_schema import Baseline, ModelSchema, fingerprint, inferred_profiles
from rulefront.rules.rule import Rule as Rule
from rulefront.rules.statement import Statement
from rulefront.rules.stored import checked_suffix, parse_either, read_file, schema_in, schema_lines
from rulefront.rules.text_parser import TEXT_VERSION, parse_text
from rulefront.rules.text_writer import codes_line, codes_text, label_text


class UncodedSource(partial[ModelSchema]):
    """A schema that is yet to be drawn, in which no number stands for a label or a gap."""


@dataclass(frozen=True, repr=False)
class RuleSet(Statement):
    """Rules, and the `way` in which they decide. Sets are equal if their text is, whatever else they carry.

    >>> rules = RuleSet.from_text("IF age > 40 AND owner = yes THEN good ELSE bad")
    >>> rules.title, rules.classes, rules.columns
    ('decision list', ('bad', 'good'), ('age', 'owner'))
    """

    way: Way = field(init=False, compare=False)
    schema_source: ModelSchema | Callable[[], ModelSchema] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        way = way_of(self)
        vars(self).update(vars(way), way=way)

    @property
    def title(self) -> str:
        return self.way.title

    @property
    def task(self) -> Task:
        return self.way.task

    def as_amounts(self) -> "RuleSet":
        """For typed rules whose outcomes are bare numbers, which could as well be classes."""
        if self.task == REGRESSION:
            return self
        return replace(self, rules=tuple(replace(rule, span=(amount_of(rule.label),) * 2) for rule in self.rules))

    @property
    def format_version(self) -> int:
        return 3 if self.codes else self.way.format_version

    @property
    def size(self) -> int:
        return self.way.size

    @property
    def costs(self) -> tuple[int, ...]:
        return self.way.costs

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Every condition as shown, repeats included."""
        return tuple(condition for rule in self.rules for condition in rule.conditions)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for rule in self.rules for column in rule.columns))

    @cached_property
    def schema(self) -> ModelSchema | None:
        """How the training rows were read and what they were like. Typed rules and older files have none."""
        return self.schema_source() if callable(self.schema_source) else self.schema_source

    def with_schema(self, source: ModelSchema | Callable[[], ModelSchema] | None) -> "RuleSet":
        """A function is called only once the schema is needed."""
        return replace(self, schema_source=source)

    def with_codes(self, codes: Mapping[str, Collection[float]]) -> "RuleSet":
        """The set with these special codes too, by column. No threshold is true of them.

        >>> import pandas as pd
        >>> rules = RuleSet.from_text("IF months <= 6 THEN bad ELSE good").with_codes({"months": [-9]})
        >>> rules.predict(pd.DataFrame({"months": [2, -9]})).tolist()
        ['bad', 'good']
        """
        if not any(codes.get(column) for column in self.columns):
            return self
        return replace(self, rules=with_codes(self.rules, {name: [*map(float, c)] for name, c in codes.items()}))

    @property
    def known_codes(self) -> dict[str, frozenset[float]]:
        """Its `codes`, and those that the other columns had in training."""
        columns = self.schema.columns if self.schema else {}
        saved = {name: frozenset(columns[name].profile.notation.codes) for name in columns if name not in self.codes}
        return self.codes | {name: codes for name, codes in saved.items() if codes}

    @property
    def codes_note(self) -> str:
        """What a reader must be told of the special codes, if there are any."""
        listed = "; ".join(f"{codes_text(codes)} in {column}" for column, codes in self.codes.items())
        terms = " In a term per unit, a code counts as missing." * any(r.linear and r.linear.codes for r in self.rules)
        return listed and f"Special codes: {listed}. They are categories, and no threshold is true of them.{terms}"

    def lines(self, whole: bool = False) -> list[str]:
        """A `whole` file also declares the codes of untested columns, for rules that are added to it."""
        codes = self.known_codes if whole else self.codes
        return [*(codes_line(name, codes[name]) for name in codes), *self.way.lines(whole)]

    def __getstate__(self) -> dict[str, Any]:
        # The function would take the training rows along.
        return {**vars(self), "schema_source": self.schema}

    @cached_property
    def baseline(self) -> Baseline | None:
        """What these very rules did in training. An edit keeps the schema's columns, but ends this."""
        baseline = self.schema.baseline if self.schema else None
        unchanged = (
            baseline and baseline.fingerprint == fingerprint(self.lines()) and len(baseline.by_rule) == len(self) + 1
        )
        fits = baseline and (baseline.amounts is None) != (self.task == REGRESSION)
        return baseline if unchanged and fits else None

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """How each column that the rules test is read: as in training, or else as the conditions suggest."""
        profiles, saved = inferred_profiles(self.rules), self.schema.columns if self.schema else {}
        for name in profiles.keys() & saved.keys():
            profiles[name] = replace(saved[name].profile, values=saved[name].profile.values | profiles[name].values)
        return profiles

    def read(self, X: Any) -> pd.DataFrame:
        """A raw frame with the tested columns read as a file's are. Without a schema it is taken as it is."""
        frame = as_frame(X)
        numeric = {name for name, dtype in zip(frame.columns, frame.dtypes, strict=True) if dtype.kind in "iufb"}
        plain = isinstance(self.schema_source, UncodedSource) and numeric.issuperset(self.columns)
        return frame if plain or self.schema is None else read_like(frame, self.profiles)

    def features(self, X: Any) -> Features:
        """The tested columns of a frame, as `read` gives them."""
        return X if isinstance(X, Features) else Features.of(self.read(X), self.columns)

    def outcomes(self, rows: RowSets) -> list[Outcome]:
        return self.way.outcomes(rows)

    def decide(self, X: Any) -> Decisions:
        return self.way.decide(X if isinstance(X, RowSets) else RowSets(self.features(X)))

    def deciding_rules(self, X: Any) -> np.ndarray:
        """For each row, the number of the rule that decides it, from 1; 0 is a tree's fallback.

        In an additive set it is the main reason: the matched rule that speaks most for the class, or the last.

        >>> import pandas as pd
        >>> RuleSet.from_text("IF age > 40 THEN good OTHERWISE bad").deciding_rules(pd.DataFrame({"age": [50, 30]}))
        array([1, 0])
        """
        return self.decide(X).rule

    def predict(self, X: Any) -> np.ndarray:
        """The class or amount of each row of a frame, or None where the set abstains. Columns are found by name.

        >>> import pandas as pd
        >>> RuleSet.from_text("IF age > 40 THEN good ELSE bad").predict(pd.DataFrame({"age": [50, None]})).tolist()
        ['good', 'bad']
        """
        return self.labels_of(self.decide(X))

    def predict_range(self, X: Any) -> np.ndarray:
        """Shape (rows, 2): the ends of the range in which four amounts in five are expected to lie.

        >>> import pandas as pd
        >>> rules = RuleSet.from_text("IF area > 1700 THEN 265,000 (210,000 to 340,000) ELSE 150,000")
        >>> rules.predict_range(pd.DataFrame({"area": [2000]})).tolist()
        [[210000.0, 340000.0]]
        """
        if (amounts := self.decide(X).amounts) is None:
            raise InputError("These rules give classes, which have no range. predict_proba gives their probabilities.")
        return amounts[1:].T

    def labels_of(self, decisions: Decisions) -> np.ndarray:
        if decisions.amounts is not None:
            return decisions.amounts[0]
        one_type = len({type(label) for label in self.classes}) == 1 and not isinstance(self.classes[0], str)
        labels = np.array(self.classes, dtype=None if one_type else object)[decisions.label]
        return labels if decisions.answered is None else np.where(decisions.answered, labels, np.array(None))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (rows, classes), in the order of `classes`. Class weights and costs do not inflate these.

        >>> import pandas as pd
        >>> rules = RuleSet.from_text("SCORE good AGAINST bad IF age > 40 THEN ADD 2")
        >>> rules.predict_proba(pd.DataFrame({"age": [50]})).round(2)
        array([[0.12, 0.88]])
        """
        return self.probabilities_of(self.decide(X))

    def probabilities_of(self, decisions: Decisions) -> np.ndarray:
        return self.way.probabilities_of(decisions)

    def to_text(self) -> str:
        """Rule text, which reads back as an equal set.

        >>> RuleSet.from_text("if age > 40 then good else bad").to_text().splitlines()
        ['IF age > 40 THEN "good"', 'ELSE "bad"']
        """
        in_order = list(self.classes) == in_class_order(self.classes)
        return "\n".join(self.lines() if in_order else (*self.lines(), self._classes_line))

    @property
    def _classes_line(self) -> str:
        return f"CLASSES {', '.join(map(label_text, self.classes))}"

    def to_json(self) -> str:
        """JSON, which also keeps the rules' probabilities and the schema.

        >>> json.loads(RuleSet.from_text("IF age > 40 THEN good ELSE bad").to_json())["classes"]
        ['bad', 'good']
        """
        if self.schema is None:
            return write_json(self, self.format_version)
        return write_json(self, JSON_VERSION, to_data(self.schema))

    def file_content(self, suffix: str) -> str:
        if suffix == ".json":
            return json.dumps(json.loads(self.to_json()), indent=1, ensure_ascii=False) + "\n"
        classes = [self._classes_line] * (self.task != REGRESSION)
        header = f"# Rulefront rule text, version {TEXT_VERSION}"
        return "\n".join((header, *self.lines(whole=True), *classes, *schema_lines(self.schema), "END\n"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON or rule text, as the name ends in .json or .txt. `load` has an example."""
        replace_file(path, self.file_content(checked_suffix(path)))

    @staticmethod
    def from_text(text: str) -> "RuleSet":
        """Read rule text. An error names its line and column.

        >>> RuleSet.from_text("IF age > 40 THEN good ELSE IF debt = no THEN good ELSE bad").costs
        (1, 2, 2)
        """
        return RuleSet(**vars(parse_text(text)), schema_source=schema_in(text))

    @staticmethod
    def from_json(text: str) -> "RuleSet":
        """Read what `to_json` wrote, in this release or an earlier one.

        >>> RuleSet.from_json(RuleSet.from_text("ELSE bad").to_json())
        ELSE "bad"
        """
        return RuleSet(**vars(parse_json(text)), schema_source=schema_in(text))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "RuleSet":
        """Read a file of JSON or rule text.

        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     RuleSet.from_text("ELSE bad").save(f"{folder}/rules.json")
        ...     RuleSet.load(f"{folder}/rules.json")
        ELSE "bad"
        """
        return RuleSet.parse(read_file(path))

    @staticmethod
    def parse(text: str, columns: Collection[str] | None = None) -> "RuleSet":
        """JSON or rule text. With `columns`, text may name no others."""
        return RuleSet(**vars(parse_either(text, columns)), schema_source=schema_in(text))

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        title = f"{self.title.capitalize()}; rules: {self.size}, conditions: {self.length}"
        return f"<b>{title}</b><pre style='white-space: pre-wrap'>{html.escape(self.to_text())}</pre>"
