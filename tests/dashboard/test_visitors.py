"""The pages of a shared server. Cookies and real browsers are in tests/browser."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from rulefront.dashboard.shell.navigation import PAGES
from rulefront.dashboard.shell.reach import is_loopback
from rulefront.reading.samples import SAMPLES
from rulefront.runs import queue
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store
from tests.dashboard.test_pages import labelled, opened, text

SAVED = (Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront").read_bytes()
GUEST, OWNER = {"visitor": "guest"}, {"visitor": "owner"}


@pytest.fixture
def owner(home, monkeypatch):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", "1")
    return Store(home, "owner")


@contextmanager
def reaching_out():
    """Collects every file opened and every address looked up or connected to."""
    seen, events = [], {"open", "os.listdir", "os.scandir", "socket.connect", "socket.getaddrinfo", "subprocess.Popen"}
    sys.addaudithook(lambda event, args: event in events and seen.append(repr(args)))
    try:
        yield seen
    finally:
        # An audit hook cannot be removed.
        events.clear()


def test_only_loopback_is_private():
    assert all(map(is_loopback, ["127.0.0.1", "127.8.0.1", "::1", "localhost"]))
    assert not any(map(is_loopback, [None, "", "0.0.0.0", "::", "192.168.1.5", "demo.example", "unix:///tmp/socket"]))


@pytest.mark.parametrize("status", ["stopped", "waiting"])
def test_a_link_offers_no_control_over_the_original(owner, status, monkeypatch):
    monkeypatch.setattr(queue, "runs_at_once", lambda: 0)
    run_id = unpack_run(owner, SAVED)
    owner.set_status(run_id, status)
    own, shared = (opened("train", visitor, run=run_id) for visitor in (OWNER, GUEST))
    controls = {"Stop"} if status == "waiting" else {"Resume", "Go on training"}
    assert {button.label for button in own.button} - {button.label for button in shared.button} == controls
    assert ("number 1 in the queue" in text(own)) == (status == "waiting")
    assert "shared with you" in text(shared) and "shared with you" not in text(own)
    assert "no runs yet" in text(opened("runs", GUEST, run=run_id))


def test_a_guests_pins_and_edits_go_into_their_copy_only(owner):
    run_id = unpack_run(owner, SAVED)
    before = owner.run(run_id)
    assert opened("report", GUEST, run=run_id).text_area[0].disabled
    app = labelled(opened("fronts", GUEST, run=run_id).button, "Unpin all").click().run()
    assert "rf-error" not in text(app) and app.session_state["view"].pins == []
    app = opened("workshop", GUEST, run=run_id)
    app.text_area[0].set_value("IF age > 41 THEN high ELSE low").run()
    labelled(app.button, "Make my own copy").click().run()
    assert "rf-error" not in text(labelled(app.button, "Save and pin").click().run())
    (copy,) = Store(owner.home, "guest").runs()
    assert copy.pins[:-1] == before.pins and "age > 41" in copy.draft and owner.run(run_id) == before


def test_an_upload_is_not_served_from_the_cache_to_another_visitor(owner):
    source = "upload:" + owner.add_upload("zoo.csv", SAMPLES["zoo"].path.read_bytes())
    assert "mammal" in text(opened("data", OWNER, data=source))
    for page in ("data", "train", "benchmark"):
        assert "upload the file again" in text(opened(page, GUEST, data=source))


def test_nothing_that_a_visitor_types_is_opened_or_connected_to(owner, tmp_path):
    bait = tmp_path / "bait.csv"
    bait.write_text("ELSE high")
    run_id, typed_in = unpack_run(owner, SAVED), 0
    with reaching_out() as seen:
        for typed in (str(bait), "http://127.0.0.1:9/bait.csv"):
            for source in (typed, f"sample:{typed}", f"upload:{typed}"):
                assert "rf-error" in text(opened("data", OWNER, data=source))
            text(opened("data", OWNER, data="sample:zoo", read=[f"encoding:{typed}", f"sheet:{typed}"], target=typed))
            text(opened("fronts", OWNER, run=typed, pin=typed, benchmark=typed))
        for page in PAGES:
            app = opened(page, OWNER, run=run_id)
            for field in (*app.text_input, *app.text_area):
                field.set_value(str(bait))
                typed_in += 1
            text(app.run())
        assert not [call for call in seen if "bait" in call or "127.0.0.1" in call] and typed_in >= 2
        bait.read_text()
        assert "bait" in seen[-1]
