"""What makes a large file quick to read changes nothing in how it is read."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from rulefront import InputError
from rulefront.data import limits
from rulefront.reading import delimited, stored
from rulefront.reading.cells import Cells, tidy
from rulefront.reading.decoding import as_utf8
from rulefront.reading.sheet import ReadOptions, load_sheet, read_table
from tests.reading.nearly_tidy import NAMES, ODD_CELLS, nearly_tidy_csv, nearly_tidy_parquet


def outcome(content, options):
    """The frames, and all else that is read, with the first column as it looks and as each kind."""
    sheet = load_sheet(content, options=options)
    frames, facts = [sheet.frame], [sheet.kinds, sheet.notices, sheet.assumed]
    first = next(iter(sheet.kinds))
    for kinds in ({}, {first: "categorical"}, {first: "numeric"}):
        try:
            table = sheet.table(None, kinds)
        except InputError as error:
            facts.append(str(error))
        else:
            frames.append(table.frame)
            facts += [table.schema, table.notices, table.notations]
    return frames, facts


def assert_read_as_cells(content, decimal=None, name="the file"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_BYTES_PER_COLUMN", 100)
        patch.setattr(delimited, "_BLOCK_BYTES", 100)
        frames, facts = outcome(content, ReadOptions(decimal=decimal))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_are_varied_numbers", lambda early: False)
        patch.setattr(delimited, "_CODED", pa.string())
        patch.setattr(stored, "_lazily", stored._column)
        careful_frames, careful_facts = outcome(content, ReadOptions(decimal=decimal))
    assert facts == careful_facts, name
    for frame, careful in zip(frames, careful_frames, strict=True):
        pd.testing.assert_frame_equal(frame, careful, check_exact=True, obj=name)


@pytest.mark.parametrize(("make", "files"), [(nearly_tidy_csv, 100), (nearly_tidy_parquet, 25)])
def test_numerals_are_read_as_their_cells_are(make, files):
    for seed in range(files):
        assert_read_as_cells(make(seed), {0: ".", 1: ","}.get(seed % 8), f"file {seed}")


@pytest.mark.parametrize("written", ["{}", "{}.25", "{},25", "2{:04}", "1{:04}.5"])
def test_one_late_cell_or_the_name_counts_among_numerals(written):
    cells = [written.format(row * 7 % 260) for row in range(260)]
    late = {f"v{place}": [*cells[:250], odd, *cells[251:]] for place, odd in enumerate(ODD_CELLS)}
    frame = pd.DataFrame({**late, **dict.fromkeys(NAMES, cells), "class": ["a", "b"] * 130})
    assert_read_as_cells(frame.to_csv(sep=";", index=False).encode())


@pytest.mark.parametrize(
    "write", [lambda f: f.to_csv().encode(), lambda f: f.to_csv(sep=";", decimal=",").encode(), pd.DataFrame.to_parquet]
)
def test_the_repeats_of_plain_numbers_are_never_sought(monkeypatch, write):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=300), "n": np.arange(300) * 7 % 101, "y": "a"})
    frame.loc[::7, ["x", "y"]] = np.nan, "b"
    coded, of = [], Cells.of
    monkeypatch.setattr(Cells, "of", lambda *given: coded.append(given) or of(*given))
    assert np.array_equal(read_table(write(frame)).X["x"], frame["x"], equal_nan=True) and len(coded) == 1


@pytest.mark.parametrize("plain", [0, 2000])
def test_a_text_is_tidied_alike_among_any_others(plain):
    cases = {
        " a": "a",
        "b\t": "b",
        "\ufeffc": "c",
        "e\u0301": "é",
        '="07"': "07",
        "\x1b[1md": "d",
        "": "",
        "a b": "a b",
    }
    texts = pa.array(["cut", *cases, *["x"] * plain, *ODD_CELLS])[1:]
    alone = [tidy(pa.array([text]))[0].as_py() for text in ODD_CELLS]
    assert tidy(texts).to_pylist() == [*cases.values(), *["x"] * plain, *alone]


@pytest.mark.parametrize(
    ("last", "encoding"),
    [("x", "ascii"), ("Zürich", "utf-8"), ("x", "utf-8-sig"), ("Zürich Genève", "cp1252"), ("東京", "iso2022_jp")],
)
def test_the_last_line_counts_towards_the_encoding(last, encoding):
    content = (text := "Bern,1\n" * 20_000 + last).encode(encoding)
    assert as_utf8(content)[0] == text.encode()


def test_characters_are_counted_across_pieces(monkeypatch):
    monkeypatch.setattr(limits, "_PIECE_BYTES", 3)
    content = b'a "b "" c  " "'
    assert [limits.occurrences(content, text) for text in ('"', ' "', "d")] == [5, 4, 0]


def test_a_row_may_be_longer_than_a_block():
    rows = [f"{row},{'x' * 3_000_000 * (row == 250)},{'ab'[row % 2]}" for row in range(300)]
    assert len(load_sheet("\n".join(["n,note,y", *rows]).encode()).frame["note"][250]) == 3_000_000


@pytest.mark.parametrize(("word", "encoding"), [("Bern", "ascii"), ("Genève", "utf-8")])
def test_the_encoding_is_announced_as_what_it_is(word, encoding):
    assert as_utf8(f"town,n\n{word},1\n".encode())[1:] == (encoding, [])
