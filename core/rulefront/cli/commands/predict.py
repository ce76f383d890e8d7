"""`rulefront predict`: a decision for each row."""

from argparse import Namespace

from rulefront.cli.applying import scored_input
from rulefront.cli.console import tell, write_output


def main(arguments: Namespace) -> None:
    (answers,) = scored_input(arguments, [arguments.rules]).answers
    tell(*answers.notices)
    as_json = arguments.json and answers.decisions.to_json(orient="records", force_ascii=False)
    write_output(as_json or answers.decisions.to_csv(index=False, lineterminator="\n"), arguments.output)
