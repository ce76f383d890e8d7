"""Rule text cut into tokens that remember where they stood."""

import re
from dataclasses import dataclass

from rulefront.errors import InputError
from rulefront.rules.limits import DEEPEST_NESTING, MOST_CONDITIONS, TOO_MANY_CONDITIONS
from rulefront.rules.text_writer import KEYWORDS

_TOKEN = re.compile(
    r"""(?P<skip>\s+|\#[^\n]*)
      | (?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[“„][^“”\n]*[”“])
      | (?P<name>`(?:[^`\\\n]|\\.)*`)
      | (?P<sign><=|>=|!=|<>|==|=<|=>|[<>=≤≥≠(){}\[\],;])
      | (?P<word>[^\s<>=!≤≥≠(){}\[\],;"'`“„\#][^\s<>=!≤≥≠(){}\[\],;"`\#]*)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", **{sign: sign for sign in "\\\"'`"}}
_SIGNS = {"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "≠": "!=", "<>": "!=", "==": "=", "[": "{", "]": "}"}


@dataclass(frozen=True)
class Token:
    """`kind` is a keyword or a sign in its standard spelling, or "word", "text", "name" or "end"."""

    kind: str
    value: str
    line: int
    column: int

    def error(self, problem: str) -> InputError:
        return InputError(f"Line {self.line}, column {self.column}: {problem}")


def tokenize(text: str, saved: bool = False) -> list[Token]:
    tokens = []
    position, line, line_start, depth, joins = 0, 1, 0, 0, 0
    # The parser refuses the text before such a depth, so the rest need not be read.
    while position < len(text) and depth < 2 * DEEPEST_NESTING:
        match = _TOKEN.match(text, position)
        column = position - line_start + 1
        if match is None:
            sign = text[position]
            problem = f"the quote {sign} is never closed." if sign in "\"'`“„" else f"{sign} has no meaning here."
            raise Token("word", sign, line, column).error(problem)
        kind, value = str(match.lastgroup), match[0]
        if kind in ("text", "name"):
            tokens.append(Token(kind, _ESCAPE.sub(_unescape, value[1:-1]), line, column))
        elif kind == "sign":
            tokens.append(Token(_SIGNS.get(value, value), value, line, column))
            depth += (value == "(") - (value == ")")
        elif kind == "word":
            tokens.append(Token(value.upper() if value.upper() in KEYWORDS else kind, value, line, column))
            # The parser counts exactly. This spares reading all of a text that is far past the limit.
            joins += tokens[-1].kind in ("IF", "AND", "OR")
            if joins > 4 * MOST_CONDITIONS and not saved:
                raise tokens[-1].error(TOO_MANY_CONDITIONS)
        elif "\n" in value:
            line, line_start = line + value.count("\n"), position + value.rindex("\n") + 1
        position = match.end()
    return [*tokens, Token("end", "", line, position - line_start + 1)]


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) == 5 else _ESCAPED.get(match[1], match[0])
