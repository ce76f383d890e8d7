"""Rule sets in files, as JSON or as rule text."""

import json
import os
from collections.abc import Collection
from pathlib import Path

from rulefront.errors import InputError
from rulefront.reading.decoding import decode_text
from rulefront.rules.json_format import parse_json
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_parser import parse_text

SUFFIXES = (".json", ".txt")


def file_content(ruleset: RuleSet, suffix: str) -> str:
    if suffix == ".json":
        return json.dumps(json.loads(ruleset.to_json()), indent=1, ensure_ascii=False) + "\n"
    return f"# Rulefront rule text, version {ruleset.format_version}\n{ruleset.to_text()}\n"


def checked_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f'Cannot tell how to save "{path}": the name must end in .json or .txt.')
    return suffix


def save_rules(ruleset: RuleSet, path: str | os.PathLike[str]) -> None:
    Path(path).write_text(file_content(ruleset, checked_suffix(path)), encoding="utf-8")


def load_rules(path: str | os.PathLike[str], columns: Collection[str] | None = None) -> RuleSet:
    if Path(path).stat().st_size > MOST_CHARACTERS:
        raise InputError(f'"{path}" is larger than the limit of {MOST_CHARACTERS:,} bytes for rules.')
    return parse_rules(decode_text(Path(path).read_bytes())[0], columns)


def parse_rules(text: str, columns: Collection[str] | None = None) -> RuleSet:
    # JSON past the size limit is left to the text parser, which refuses it unread.
    is_json = len(text) <= MOST_CHARACTERS and text.lstrip().startswith("{")
    return parse_json(text) if is_json else parse_text(text, columns)
