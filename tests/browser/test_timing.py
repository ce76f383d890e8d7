"""What depends on timing or layout: moving on after training, clicking straight after typing, Back, and Start."""

import secrets

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from benchmarks.browser import dashboard, go_to, press, settle
from rulefront import read_table
from rulefront.reading.samples import SAMPLES
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.run_file import copy_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison

# As on a busy machine, polls are still on their way when the server has moved on. Here there are always some.
LATE_POLLS = """
const every = window.setInterval, send = WebSocket.prototype.send;
window.setInterval = (tick, wait, ...rest) => every(tick, wait === 500 ? 100 : wait, ...rest);
WebSocket.prototype.send = function (message) {
    const copy = new Uint8Array(message);
    setTimeout(() => send.call(this, copy), 300);
};
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("timing"))
    settings = Settings(methods=("cart", "one_r"), trials=6, careful=False)
    run = work(store, create_comparison(store, read_table("heart"), settings), LocalExecutor(1))
    with dashboard(store.home) as address:
        yield store, run.id, address


@pytest.fixture
def opened(served):
    store, run_id, address = served
    return store, copy_run(store, run_id), address


def downloaded(page, label):
    with page.expect_download(timeout=60_000) as download:
        press(page, label)
    return download.value.path().read_bytes()


def test_the_fronts_show_when_training_ends(page, opened):
    """It comes first: only on a fresh server is the Fronts page slow enough for a poll to arrive within it."""
    store, run_id, address = opened
    page.add_init_script(LATE_POLLS)
    with FileLock(store.lock_path(run_id)):
        store.set_status(run_id, "running")
        page.goto(f"{address}/train?run={run_id}")
        expect(page.get_by_text("You can close this tab")).to_be_visible()
        page.wait_for_timeout(600)
        store.set_status(run_id, "finished")
    page.wait_for_url("**/fronts?*", timeout=60_000)
    settle(page)
    expect(page.locator(".st-key-front .point").first).to_be_attached()
    expect(page.locator(".rf-card")).to_be_visible()


def test_a_run_that_only_seemed_interrupted_is_followed_to_its_end(page, opened):
    store, run_id, address = opened
    store.set_status(run_id, "running")
    page.goto(f"{address}/train?run={run_id}")
    expect(page.get_by_text("This run was interrupted")).to_be_visible()
    store.set_status(run_id, "finished")
    expect(page.locator(".rf-card")).to_be_visible()


def test_the_report_has_the_notes_typed_just_before_the_click(page, opened):
    _, run_id, address = opened
    page.goto(f"{address}/report?run={run_id}")
    # The second report is as long as the first, and differs only in a few letters.
    for _ in range(2):
        page.get_by_role("textbox", name="Your notes").fill(notes := f"We recommend {secrets.token_hex(4)}.")
        assert notes.encode() in downloaded(page, "Download the report")


def test_the_other_files_have_what_was_just_typed(page, opened):
    store, run_id, address = opened
    page.goto(f"{address}/report?run={run_id}")
    page.get_by_role("textbox", name="Your notes").fill("For the committee")
    assert store.run(unpack_run(store, downloaded(page, "Save the run"))).notes == "For the committee"
    page.get_by_role("textbox", name="Table that it reads").fill("patients")
    assert b"patients" in downloaded(page, "SQL")
    page.get_by_role("textbox", name="Your notes").fill("Typed before leaving")
    go_to(page, "Runs")
    assert store.run(run_id).notes == "Typed before leaving"


def test_explain_keeps_its_tab_and_its_upload(page, opened):
    _, run_id, address = opened
    page.goto(f"{address}/explain?run={run_id}")
    new_file = page.get_by_role("tab", name="Decide a new file")
    new_file.click()
    page.wait_for_url("**explain%3A*")
    page.reload()
    expect(new_file).to_have_attribute("aria-selected", "true")
    page.locator("input[type=file]").set_input_files(SAMPLES["heart"].path)
    decisions = page.get_by_role("button", name="Download 270 decisions")
    expect(decisions).to_be_visible()
    page.get_by_role("tab", name="One row").click()
    settle(page)
    new_file.click()
    settle(page)
    expect(decisions).to_be_visible()


def test_choices_survive_back_and_a_reload_and_start_is_on_screen(page, opened):
    _, run_id, address = opened
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}/train?run={run_id}")
    start = page.get_by_role("button", name="Start training")
    expect(start).to_be_in_viewport(ratio=1)
    page.get_by_text("Advanced settings").click()
    page.get_by_role("spinbutton", name="Seed").fill("4")
    expect(start).to_be_in_viewport(ratio=1)
    go_to(page, "Rules")
    page.get_by_role("radio", name="Test").click()
    page.get_by_role("tab", name="Groups").click()
    page.wait_for_url("**Groups*")
    page.reload()
    expect(page.get_by_role("tab", name="Groups")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("radio", name="Test")).to_be_checked()
    page.go_back()
    expect(page.get_by_text("Changed since the open run: the seed.")).to_be_visible()
