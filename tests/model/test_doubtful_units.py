"""A number whose unit is in doubt is refused, not decided."""

from pathlib import Path

import pytest


@pytest.fixture
def decide(command):
    """Learn "high" for the upper half of some rising cells, and decide others."""

    def decided(training, new):
        rows = [f"{cell},{'high' if 2 * n >= len(training) else 'low'}" for n, cell in enumerate(training)]
        Path("old.csv").write_text("\n".join(["x,y", *rows * 2]))
        Path("new.csv").write_text("\n".join(["key,x", *(f"k{n},{cell}" for n, cell in enumerate(new))]))
        assert command("fit old.csv --method cart -o rules.json").status == 0
        return command("predict rules.json new.csv")

    return decided


THOUSANDS = [f"{n / 4}k" for n in range(4, 44)]
PER_CENT = [f"{n}%" for n in range(1, 41)]
FRACTIONS = [n / 100 for n in range(1, 41)]


@pytest.mark.parametrize(("training", "new"), [(THOUSANDS, ["2k", "950", "9k"]), (PER_CENT, ["3%", "0.38", "30%"])])
def test_a_number_written_in_full_among_scaled_ones_is_refused(decide, training, new):
    printed = decide(training, new)
    assert printed.status == 2
    assert f'row 2 has "{new[1]}"' in printed.err


def test_a_forgotten_sign_is_no_doubt(decide):
    assert list(decide(PER_CENT, ["3%", "38", "0", "30%"]).frame["prediction"]) == ["low", "high", "low", "high"]


def test_the_training_file_is_never_refused(decide):
    cells = ["0.1", *PER_CENT[1:]]
    assert list(decide(cells, cells).frame["prediction"]) == ["low"] * 20 + ["high"] * 20


@pytest.mark.parametrize("cell", ["1%", "0.5%"])
def test_many_small_percentages_are_not_taken_for_fractions(decide, cell):
    printed = decide(FRACTIONS, [cell] * 12)
    assert printed.status == 2
    assert f'"{cell}"' in printed.err


def test_many_percentages_of_the_training_size_are_taken_as_they_are(decide):
    assert list(decide(FRACTIONS, ["0.15%", "0.3%"] * 6).frame["prediction"]) == ["low", "high"] * 6
