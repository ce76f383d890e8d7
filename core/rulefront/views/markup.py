"""Templates with escaping on, and text for the other places where markup is live."""

import html
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefront.data.wording import counted
from rulefront.views.wording import percent

_TEMPLATES = Environment(
    loader=PackageLoader("rulefront.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": percent, "counted": counted}

STYLE = (files("rulefront.views") / "templates" / "views.css").read_text(encoding="utf-8")


def render(template: str, macro: str, *args: Any, **kwargs: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(*args, **kwargs))


def plot_text(text: str) -> str:
    """Plotly reads tags and entities, but would show `&quot;` as it is."""
    return html.escape(text, quote=False)


def spreadsheet_csv(frame: pd.DataFrame) -> str:
    """CSV in which no text can act as a formula: such a cell gets a leading apostrophe."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    return frame.astype(object).map(guarded).rename(columns=guarded).to_csv(index=False, lineterminator="\n")
