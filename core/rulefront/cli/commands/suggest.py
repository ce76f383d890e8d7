"""`rulefront suggest`: next conditions for one rule."""

from argparse import Namespace

from rulefront.analysis import suggestions
from rulefront.cli.applying import labelled_input
from rulefront.cli.console import print_json, print_rows
from rulefront.rules.text_writer import premises_text
from rulefront.views.words.console import CONSOLE_WORDS


def main(arguments: Namespace) -> None:
    (rules,), X, y = labelled_input(arguments, [arguments.rules], to_learn=True)
    found = suggestions.suggest(rules, arguments.rule, X, y, arguments.by)
    conditions = [premises_text((suggestion.condition,)) for suggestion in found]
    if arguments.json:
        return print_json([vars(each) | {"condition": text} for each, text in zip(found, conditions, strict=True)])
    rows = [(f"{each.score:.4g}", *each.figures.values(), text) for each, text in zip(found, conditions, strict=True)]
    headings = found[0].figures if found else CONSOLE_WORDS[rules.task].suggested
    print_rows([(arguments.by, *headings, "condition"), *rows])
