"""Templates with escaping on, and text for the other places where markup is live."""

import html
import re
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefront.data.wording import counted
from rulefront.rules.amount_text import rough_text
from rulefront.views.amount_figures import level_text
from rulefront.views.wording import percent

_TEMPLATES = Environment(
    loader=PackageLoader("rulefront.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": percent, "counted": counted, "rough": rough_text, "level": level_text}
_NUMBER = re.compile(r"[-+][0-9][0-9.,]*([eE][-+]?[0-9]+|%)?")

STYLE = (files("rulefront.views") / "templates" / "views.css").read_text(encoding="utf-8")


def load_templates() -> None:
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def render(template: str, macro: str, *args: Any, **kwargs: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(*args, **kwargs))


def plot_text(text: str) -> str:
    """Plotly reads tags and entities, but would show `&quot;` as it is."""
    return html.escape(text, quote=False)


def spreadsheet_csv(frame: pd.DataFrame) -> str:
    """CSV in which no text can act as a formula: such a cell gets a leading apostrophe, unless it is a number."""

    def guarded(cell: Any) -> Any:
        live = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{cell}" if live and not _NUMBER.fullmatch(cell) else cell

    return frame.astype(object).map(guarded).rename(columns=guarded).to_csv(index=False, lineterminator="\n")
