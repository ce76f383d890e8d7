"""One random table, and random ways in which people save it as text or as a workbook."""

import csv
import datetime
import io

import xlsxwriter

NAMES = {
    "age": ["age", "Age (years)", "ALTER"],
    "amount": ["amount", "Amount, net", "Größe"],
    "count": ["count", "# of items"],
    "rate": ["rate", "rate %"],
    "day": ["opened", "Start date"],
    "city": ["city", "Home; town"],
    "zip": ["zip", "Post code"],
    "owner": ["owner", "owns home?"],
}
CITIES = ["Köln", "São Paulo", "Bern, CH", "L'Aquila", 'The "Hague"', "Besançon; F"]
DAYS = [
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d", "%Y%m%d"),
    *("%A, %d %B %Y", "%Y-%m-%d 00:00:00", "%m/%d/%y 12:00 AM", "%d%b%Y", "serial"),
]
TITLES = [[], [], [["Loans"]], [["Loans, spring 2024"], []], [["Report"], ["Exported", "2024-03-01"], []], [[], []]]
NOTES = [[], [], [[]], [[], ["Source: a survey"]], [[], [], ["* provisional"], ["Printed on 1 March"]]]


def random_table(chance):
    """Columns by role, the class among them. None is a gap."""
    size = chance.choice([24, 40, 230])
    draw = {
        "age": lambda: chance.randrange(18, 80),
        "amount": lambda: round(chance.uniform(-9000, 90000), 2),
        "count": lambda: chance.randrange(3_000_000),
        "rate": lambda: round(chance.uniform(0, 40), 1),
        "day": lambda: datetime.date(2023, 1, 1) + datetime.timedelta(chance.randrange(700)),
        "city": lambda: chance.choice(CITIES),
        "zip": lambda: chance.choice(["01067", "04109", "00501"]),
        "owner": lambda: chance.choice(["true", "false"]),
    }
    roles = chance.sample(list(draw), chance.randrange(2, len(draw) + 1))
    table = {role: [None if chance.random() < 0.04 else draw[role]() for _ in range(size)] for role in roles}
    table["class"] = [chance.choice(["good", "bad"]) for _ in range(size)]
    return table


def as_text_file(table, names, chance):
    separator = chance.choice(",;\t|")
    rows = _rows(table, names, chance, typed=False, comma=chance.random() < (0.8 if separator == ";" else 0.1))
    if chance.random() < 0.5:
        width = max(map(len, rows)) + chance.choice([0, 0, 2])
        rows = [row + [""] * (width - len(row)) for row in rows]
    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = chance.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.getvalue().removesuffix(chance.choice(["", ending])).encode(encoding)


def as_workbook(table, names, chance):
    rows = _rows(table, names, chance, typed=True, comma=chance.random() < 0.3)
    output, left = io.BytesIO(), chance.choice([0, 0, 2])
    with xlsxwriter.Workbook(output, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        if chance.random() < 0.3:
            book.add_worksheet("About").write(0, 0, "Notes on the survey")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, left, row)
    return output.getvalue()


def named_at_random(table, chance):
    return {role: chance.choice(NAMES.get(role, [role])) for role in table}


def damaged(content, chance):
    fillers = [b"", b'"', b"\n", b"\r", b",", b";", b"\t", b".", b"-", b"\0", b"9" * 30, b"e999", chance.randbytes(2)]
    for _ in range(chance.choice([1, 1, 2, 6])):
        start, filler = chance.randrange(len(content) + 1), chance.choice(fillers)
        end = len(content) if chance.random() < 0.08 else start + chance.choice([0, len(filler), len(filler), 3])
        content = content[:start] + filler + content[end:]
    return content


def _rows(table, names, chance, typed, comma):
    header = list(names.values())
    header = list(map(chance.choice([str, str.upper, " {} ".format]), header))
    columns = [_spelled(role, values, chance, typed, comma) for role, values in table.items()]
    body = [list(row) for row in zip(*columns, strict=True)]
    total = [chance.choice(["Total", "TOTAL", "Grand total"])]
    total += [1234567 if role in ("amount", "count") else "" for role in list(table)[1:]]
    for extra in ([], [], header, ["Subtotal", *total[1:]]):
        if chance.random() < 0.2:
            body.insert(chance.randrange(2, len(body)), extra)
    return [*chance.choice(TITLES), header, *body, *chance.choice([[], [total], [[], total]]), *chance.choice(NOTES)]


def _spelled(role, values, chance, typed, comma):
    gap = chance.choice(["", "", "?", "#N/A", "NULL", *(() if role in ("city", "zip", "owner") else ("NA", "n/a"))])
    stored = chance.choice([1, 1, 0.8, 0]) if typed else 0
    if role == "day":
        order = chance.choice(DAYS)

        def spell(day):
            return (day - datetime.date(1899, 12, 30)).days if order == "serial" else day.strftime(order)
    elif role in ("age", "amount", "count", "rate"):
        spell = _number_spelling(role, chance, comma)
    else:
        cases = [str] * 12 + [str.upper, str.title, " {} ".format] if role in ("owner", "class") else [str]

        def spell(text):
            return chance.choice(cases)(text)

    def cell(value):
        return value if chance.random() < stored and not isinstance(value, str) else spell(value)

    return [gap if value is None else cell(value) for value in values]


def _number_spelling(role, chance, comma):
    group = chance.choice(["", "", "." if comma else ",", " ", "\u00a0", "'"])
    dress = chance.choice({"amount": ["{}", "€{}", "{} €", "EUR {}"], "rate": ["{}", "{}%", "{} %"]}.get(role, ["{}"]))
    minus = chance.choice(["-{}", "-{}", "({})", "{}-"])

    def spell(number):
        digits = f"{abs(number):,}".translate({ord(","): group, ord("."): "," if comma else "."})
        return dress.format(digits) if number >= 0 else dress.format(minus.format(digits))

    return spell
