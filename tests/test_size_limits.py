"""Files of runs, rules and models are refused for their size before they are read."""

import os
import threading
import tracemalloc
from contextlib import suppress

import pytest

from rulefront import InputError, RuleSet
from rulefront.cli import main
from rulefront.data.bounded import read_at_most
from rulefront.rules import premise_parser, tokens

COMMANDS = {
    "a saved run": ["runs", "open", "FILE"],
    "rules": ["score", "FILE", "heart"],
    "a model": ["compare", "heart", "--model", "FILE"],
    "a model.": ["fit", "heart", "--method", "rulecosi", "--model", "FILE"],
}


@pytest.mark.parametrize("what", COMMANDS)
def test_a_file_past_its_limit_is_not_read(what, tmp_path, capsys):
    file = tmp_path / "large.json"
    command = [str(file) if word == "FILE" else word for word in COMMANDS[what]]
    file.touch()
    main(command)
    os.truncate(file, 1_000_000_001)
    tracemalloc.start()
    try:
        assert main(command) == 2 and tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()
    assert f"bytes for {what}" in capsys.readouterr().err


def test_a_pipe_is_read_as_far_as_the_limit(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    def fed(megabytes):
        def feed():
            with suppress(BrokenPipeError), pipe.open("wb", buffering=0) as file:
                file.writelines(bytes(10**6) for _ in range(megabytes))

        threading.Thread(target=feed, daemon=True).start()
        return read_at_most(pipe, 3 * 10**6, "rules")

    assert fed(3) == bytes(3 * 10**6)
    with pytest.raises(InputError, match="limit of 3,000,000 bytes"):
        fed(10**9)


@pytest.mark.parametrize(
    "written",
    [
        lambda n: "IF " + " AND ".join(f"a{i} > 1" for i in range(n)) + " THEN x ELSE y",
        lambda n: " ELSE ".join(f"IF a > {i} OR MISSING THEN x" for i in range(n)) + " ELSE y",
        lambda n: "IF " + " OR ".join(f"a{i} IN {{p, q}}" for i in range(n)) + " THEN x ELSE y",
    ],
)
def test_plain_conditions_count_towards_the_limit(written, monkeypatch):
    for module in (premise_parser, tokens):
        monkeypatch.setattr(module, "MOST_CONDITIONS", 20)
    assert sum(len(rule.conditions) for rule in RuleSet.parse(written(20)).rules) == 20
    for too_many in (21, 1000):
        with pytest.raises(InputError, match="conditions, which is the limit"):
            RuleSet.parse(written(too_many))


@pytest.mark.parametrize("suffix", [".txt", ".json"])
def test_a_saved_set_opens_however_many_conditions_it_has(suffix, monkeypatch):
    rules = RuleSet.from_text(" ELSE ".join(f"IF a > {i} THEN x" for i in range(100)) + " ELSE y")
    for module in (premise_parser, tokens):
        monkeypatch.setattr(module, "MOST_CONDITIONS", 20)
    assert RuleSet.parse(rules.file_content(suffix)) == rules
