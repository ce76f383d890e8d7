"""`rulefront predict`: a decision for each row."""

from argparse import Namespace
from pathlib import PurePath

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
    # Arrow would write the class 1.0 as 1.
    if not arguments.json and decided["prediction"].dtype.kind == "f":
        decided["prediction"] = decided["prediction"].astype("str")
    content = (
        decided.to_json(orient="records", force_ascii=False, double_precision=15)
        if arguments.json
        else csv_pieces(decided)
    )
    write_output(content, arguments.output)
