"""Which of a run's sets is meant, and what its files are called."""

import re
from pathlib import Path

from rulefront.errors import InputError, unknown_name
from rulefront.reading.sheet import load_sheet
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.service.pins import current_pins
from rulefront.views.palette import PIN_LETTERS

_LONGEST_PART = 40


def named_set(run: Run, comparison: Comparison, name: str | None) -> Solution:
    """By its id, its pin's letter, the name that the user gave it, a method for its pick, or "recommended".

    By default, pin A.
    """
    pins = [comparison.by_id[pin] for pin in current_pins(run, comparison) or ()]
    named = {solution.method: solution for solution in comparison.picks()}
    named |= {"recommended": comparison.recommended} if comparison.recommended else {}
    named |= {solution.params["name"]: solution for solution in comparison.own if "name" in solution.params}
    named |= dict(zip(PIN_LETTERS, pins, strict=False))
    if name is None and not pins:
        raise InputError("The run has no pinned set. Name one by its id or its method.")
    found = pins[0] if name is None else comparison.by_id.get(name) or named.get(name) or named.get(name.upper())
    if found is None:
        raise InputError(unknown_name("set", str(name), [*named, *comparison.by_id]))
    return found


def refuse_replacing_table(store: Store, run: Run, output: str | None) -> None:
    """A run keeps no path, so its file is known by its name and its columns."""
    if output is None or Path(output).stem != run.tables[0].name or not Path(output).is_file():
        return
    try:
        columns = set(load_sheet(output).kinds)
    except InputError:
        return
    table = store.table(run.id)
    if columns >= {*table.X, table.target}:
        raise InputError(f'"{output}" is the table of this run, which -o would overwrite. Name another file.')


def file_name(run: Run, solution: Solution, suffix: str) -> str:
    """The table's name, then the name that the user gave the set, if any, and its id."""
    parts = (run.tables[0].name, solution.params.get("name", ""), solution.id)
    words = [word for part in parts for word in re.findall(r"\w+", part[:_LONGEST_PART])]
    if suffix != ".py":
        return "-".join(words) + suffix
    # A module's name must be one that can be imported.
    return re.sub(r"^(?=\d)", "rules_", "_".join(words)) + suffix
