"""`rulefront export`: a rule set for use elsewhere."""

from argparse import Namespace

from rulefront.cli.console import write_output
from rulefront.export import formats
from rulefront.rules.files import load_rules


def main(arguments: Namespace) -> None:
    content = formats.export_rules(load_rules(arguments.rules), arguments.to, table=arguments.table)
    write_output(content, arguments.output)
