"""From --monotone, --first and --forbid to constraints."""

import re
from argparse import Namespace

from rulefront.errors import InputError
from rulefront.rules.constraints import Constraints
from rulefront.rules.stored import read_file

# A column's name may hold commas and colons, so a direction is what ends an entry.
_BETWEEN_COLUMNS = re.compile(r"(?<=:up)\s*,|(?<=:down)\s*,", re.IGNORECASE)
_RULE_TEXT = re.compile(r"\s*(ELSE\s+)?IF[\s(`]|.*\sTHEN\s", re.IGNORECASE | re.DOTALL)


def constraints_from(arguments: Namespace) -> Constraints:
    """A value of --first is rule text, or else the name of a file that holds some."""
    monotone: dict[str, str] = {}
    for entry in (entry for given in arguments.monotone for entry in _BETWEEN_COLUMNS.split(given)):
        column, colon, direction = (part.strip() for part in entry.rpartition(":"))
        if not colon:
            raise InputError(f'--monotone needs a column and a direction, as in Income:down, not "{entry}".')
        if monotone.setdefault(column, direction) != direction:
            raise InputError(f'--monotone gives "{column}" two directions.')
    first = (given if _RULE_TEXT.match(given) else read_file(given) for given in arguments.first)
    return Constraints(monotone, "\n".join(first), arguments.forbid)
