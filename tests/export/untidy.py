"""Seeded tables as people's files have them: all text, with slips, marks for gaps, units and either decimal mark."""

import numpy as np
import pandas as pd

_CATEGORIES = {
    "home": ["rent", "own", "with parents", "n/a"],
    "städte": ["Zürich", "Köln", "l'Aquila", "a\\b"],
    "genotype": ["AA", "Aa", "aa"],
    "branch": ["01", "02", "10"],
}
CODES = {"age": [-9, -8, 999], "balance": [99999999]}
_GAPS = ["", " ", "?", "NULL", "#N/A"]


def untidy_table(seed, rows, classes=2, new=False):
    """Odd seeds have decimal commas. A `new` table also has values, spellings and units that training lacks."""
    random = np.random.default_rng([seed, new])
    age, income = random.integers(18, 80, rows), random.lognormal(8, 0.8, rows).round(2)
    rate, balance = random.uniform(1, 30, rows).round(1), random.normal(0, 900, rows).round(1)
    ratio = random.integers(0, 12, rows) / 10
    codes = {name: random.integers(0, len(values), rows) for name, values in _CATEGORIES.items()}
    signs = [age > 45, income > 3000, rate > 15, balance < 0, ratio > 0.3, *(code == 0 for code in codes.values())]
    risk = np.random.default_rng(seed).uniform(0.3, 2, len(signs)) @ signs + random.normal(0, 0.3, rows)
    label = np.searchsorted(np.quantile(risk, np.arange(1, classes) / classes), risk)

    def mixed(usual, others, share):
        return [str(random.choice(others(cell))) if random.random() < share else cell for cell in usual]

    def marked(texts):
        return [text.translate(str.maketrans(",.", ".,")) if seed % 2 else text for text in texts]

    def slips(text):
        return [f" {text} ", text.upper(), text.title(), *([f"{text}.", f"{text}\xa0", "unheard of"] if new else [])]

    numbers = {
        "age": mixed(map(str, age), lambda text: [f" {text}", "pending" if new else "NA"], 0.04),
        "net income": marked(f"${amount:,.2f}" for amount in income),
        "rate": marked(f"{share}%" for share in rate),
        "balance": marked(f"({-amount:,.1f})" if amount < 0 else f"{amount:,.1f}" for amount in balance),
        "ratio": marked(
            f"{share:.0%}" if new and share and at % 9 == 0 else str(share) for at, share in enumerate(ratio)
        ),
    }
    if new:
        numbers["net income"][::7] = marked(f"${amount / 1000:.1f}k" for amount in income[::7])
    words = {name: [values[code] for code in codes[name]] for name, values in _CATEGORIES.items()}
    words |= {name: mixed(words[name], slips, 0.2) for name in ("home", "städte")}
    words["branch"] = mixed(words["branch"], lambda text: [str(int(text)), f"{int(text)}.0", "NA", "7"], 0.2 * new)
    columns = {name: mixed(cells, lambda _: _GAPS, 0.06) for name, cells in (numbers | words).items()}
    for name, listed in CODES.items():
        # Each code goes with one class, so that rules have a reason to name it.
        for at, code in enumerate(listed):
            for row in np.flatnonzero((np.arange(rows) % (9 if name == "age" else 17) == at) & (label == at % 2)):
                columns[name][row] = str(code)
    names = np.array(["it's <low>", "high", "mid"])
    return pd.DataFrame({"key": [f"K{row:04}" for row in range(rows)], **columns, "risk": names[label]})


def as_file(table, seed):
    return table.to_csv(index=False, sep=";" if seed % 2 else ",").encode()


def loaded(table):
    """As a database's import would type it: the columns of plain numbers as numbers, and empty cells as NULL."""
    table = table.mask(table == "")
    return table.assign(age=pd.to_numeric(table["age"], errors="coerce"))
