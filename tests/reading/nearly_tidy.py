"""Seeded files whose columns are plain numbers or nearly so: often one late cell makes them something else."""

import csv
import io

import numpy as np
import pandas as pd

NAMES = ["x", "size", "age", "zip", "customer_id", "row", "start date", "created_at", "Größe kg", "", "7", "1.5"]
ODD_CELLS = [
    *("", " ", "?", "NA", "n/a", "-", ".", "NaN", "nan", "NULL", "#DIV/0!", "<NA>", "0000-00-00", "none", "Total"),
    *(
        "007",
        "00.5",
        "-07",
        " 12",
        "12 ",
        "\u00a012",
        "\u200b5",
        "\uff11\uff12",
        '="007"',
        "+5",
        "5.",
        ".5",
        "-0",
        "0x1F",
    ),
    *("1e3", "1E-3", "1e999", "inf", "-Infinity", "12345678901234567", "123456789012345678901", "1_000", "1-2"),
    *("<12", "90+", "12-", "(12)", "12%", "$12", "12 kg", "1,234", "1.234", "2,5", "2.5", "1,234.5", "1 234"),
    *("2024-01-31", "1/2/20", "45000", "a\nb,c,d,e;f;g;h"),
]


def _numbers(random, rows):
    amounts, steps = random.normal(size=rows) * 10.0 ** random.integers(5), np.arange(rows)
    shapes = [
        [f"{amount:.{digits}f}" for digits in [random.integers(5)] for amount in amounts],
        [f"{amount:.3f}" for amount in random.uniform(1, 999, rows)],
        [repr(amount) for amount in (amounts / 1e5).tolist()],
        [f"{amount:.0f}.0" for amount in amounts],
        [f"{step:05}" for step in random.integers(2000, size=rows)],
        steps + random.choice([0, 1, 7, 1800, 44_000, 20240101, 10**15, 10**17]),
        random.permutation(rows) // random.choice([1, 1, 2]),
        random.integers(40_000, 46_000, rows),
        random.integers(8_000, 30_000, rows),
        random.integers(random.choice([3, 100, 10**6]), size=rows),
    ]
    return [str(cell) for cell in shapes[random.integers(len(shapes))]]


def nearly_tidy_csv(seed):
    random = np.random.default_rng(seed)
    rows, separator = random.choice([70, 260, 260, 2300]), str(random.choice([",", ",", ";", "\t"]))
    columns = [_numbers(random, rows) for _ in range(random.integers(1, 4))]
    for cells in columns:
        if random.random() < (0.7 if separator == ";" else 0.1):
            cells[:] = [cell.replace(".", ",") for cell in cells]
        for odd in random.choice(ODD_CELLS, random.choice([0, 0, 1, 1, 1, 2])):
            for row in random.integers(random.choice([0, rows - 9]), rows, random.choice([1, 5])):
                cells[row] = str(odd)
    names = [*random.choice(NAMES, len(columns), p=[0.23, 0.22, *[0.055] * 10]), "class"]
    table = [names, *zip(*columns, random.choice(["yes", "no", ""], rows, p=[0.5, 0.499, 0.001]), strict=True)]
    sums = [f"{pd.to_numeric(pd.Series(cells), errors='coerce').sum():.4f}" for cells in columns]
    blank = [""] * len(names)
    extras = [(0, ["Export", *blank[1:]]), (1, ["kg", *blank[1:]]), (40, names), (50, blank), (60, ["Total", *sums])]
    for place, row in [*extras, (9999, [*sums, ""]), (9999, ["Source: ours", *blank[1:]]), (30, ["1"])]:
        if random.random() < 0.07:
            table.insert(place, row)
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=random.choice(["\n", "\r\n"])).writerows(
        table
    )
    return text.getvalue().encode()


def nearly_tidy_parquet(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"class": random.choice(["yes", "no"], 120)})
    for name in random.choice(NAMES, 3, replace=False):
        values = pd.to_numeric(pd.Series(_numbers(random, len(frame))))
        dtypes = ["float64", "float32", *["Int64"] * 2 * (values.dtype.kind == "i")]
        values = values.astype(random.choice(dtypes)).mask(random.random(len(frame)) < random.choice([0, 0, 0.05, 1]))
        if values.dtype.kind == "f" and random.random() < 0.2:
            values[100] = random.choice([np.inf, -0.0, 0.5])
        frame.insert(0, str(name), values)
    frame.to_parquet(content := io.BytesIO())
    return content.getvalue()
