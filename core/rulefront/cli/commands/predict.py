"""`rulefront predict`: a decision for each row."""

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import PurePath

import pandas as pd

from rulefront.cli.applying import scored_input
from rulefront.cli.console import refuse_overwriting, tell, write_output
from rulefront.data.csv_text import csv_pieces
from rulefront.errors import InputError
from rulefront.model.scoring import beside_input


def main(arguments: Namespace) -> None:
    refuse_overwriting(arguments.output, arguments.rules, arguments.data)
    if PurePath(arguments.output or "").suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError(f'The decisions are CSV or JSON, so "{arguments.output}" would not open. Name a .csv file.')
    answers = scored_input(arguments)
    written = answers.cases.written(without=answers.rules.columns)
    decided, renamings = beside_input(dict(answers.decisions.items()), written)
    tell(*renamings, *answers.warnings)
    # Without a probability the numbers are amounts, which are written as short as they can be.
    content = _of_classes if "probability" in answers.decisions else _plainly
    write_output(content(decided, arguments.json), arguments.output)


def _of_classes(decided: pd.DataFrame, as_json: bool) -> str | Iterator[bytes]:
    if as_json:
        return str(decided.to_json(orient="records", force_ascii=False, double_precision=15))
    # Arrow would write the class 1.0 as 1.
    if decided["prediction"].dtype.kind == "f":
        decided["prediction"] = decided["prediction"].astype("str")
    return csv_pieces(decided)


def _plainly(decided: pd.DataFrame, as_json: bool) -> str | Iterator[bytes]:
    if not as_json:
        return csv_pieces(decided)
    # pandas would write 35.7 as 35.700000000000003.
    records = decided.astype(object).where(decided.notna(), None).to_dict("records")
    return json.dumps(records, ensure_ascii=False, separators=(",", ":"))
