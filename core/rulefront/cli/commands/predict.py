"""`rulefront predict`: a decision for each row."""

from argparse import Namespace

from rulefront.cli.applying import scored_input
from rulefront.cli.console import refuse_overwriting, tell, write_output
from rulefront.data.csv_text import csv_pieces
from rulefront.model.scoring import beside_input


def main(arguments: Namespace) -> None:
    refuse_overwriting(arguments.output, arguments.rules, arguments.data)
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
