"""Several people on one server, and a server that dies."""

import csv
import io
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from benchmarks.browser import dashboard, free_port, go_to, press, settle
from rulefront import compare, read_table
from rulefront.dashboard.shell.navigation import PAGES
from rulefront.learners.registry import DEFAULT_METHODS
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store
from tests.processes import child_with, wait_until_gone
from tests.runs.test_deleting import SECRET, holding, patients
from tests.waiting import until


def table_with_images(elsewhere):
    """Names and values that would fetch an image, were they taken for Markdown or HTML."""
    markdown, html = f"![x]({elsewhere}/a.png)", f"<img src={elsewhere}/b.png>"
    text = io.StringIO()
    rows = [(n, (markdown, html)[n % 2], (markdown, html)[n % 2 and n > 20]) for n in range(120)]
    csv.writer(text).writerows([(markdown, html, f"class {markdown}"), *rows])
    return text.getvalue().encode()


def stored_by(page, address):
    page.goto(f"{address}/runs")
    expect(page.get_by_text("Yours are listed only")).to_be_visible()
    settle(page)
    return page.get_by_role("button", name="Rename").count()


def test_visitors_are_kept_apart_and_no_page_calls_another_host(browser, page, home, monkeypatch):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", "1")
    requested, elsewhere = [], f"http://127.0.0.1:{free_port()}"
    guest = browser.new_context(viewport=page.viewport_size).new_page()
    for visitor in (page, guest):
        visitor.context.on("request", lambda request: requested.append(request.url))
        visitor.on("websocket", lambda socket: requested.append(socket.url))
    with dashboard(home) as address:
        page.goto(address)
        upload = {"name": "<img src=x>.csv", "mimeType": "text/csv", "buffer": table_with_images(elsewhere)}
        page.locator("input[type=file]").set_input_files(upload)
        page.wait_for_url("**data=upload*")
        page.reload()
        expect(page.get_by_text("Class balance")).to_be_visible()
        guest.goto(page.url)
        expect(guest.get_by_role("alert")).to_contain_text("Please upload the file again")
        press(page, "Next: choose methods")
        page.get_by_role("radio", name="Quick").click()
        settle(page)
        press(page, "Start training")
        page.wait_for_url("**/fronts?*pin=*", timeout=300_000)
        link = page.url
        for title, _ in PAGES.values():
            if title == "Monitor":
                page.get_by_role("button", name="Monitor newer cases").click()
                settle(page)
            else:
                go_to(page, title)
            expect(page.get_by_test_id("stException")).to_have_count(0)
        assert (stored_by(page, address), stored_by(guest, address)) == (1, 0)

        store = Store(home)
        (original,) = store.runs()
        press(page, "Share")
        expect(page.get_by_role("dialog")).to_contain_text(f"{address}/fronts?run={original.id}")
        guest.goto(link)
        expect(guest.get_by_text("This run was shared with you")).to_be_visible()
        press(guest, "Unpin all")
        expect(guest.get_by_text("Nothing is pinned")).to_be_visible()
        press(guest, "Make my own copy")
        expect(guest.get_by_text("This run was shared with you")).to_have_count(0)
        assert stored_by(guest, address) == 1
        press(guest, "Delete")
        press(guest, "Delete for good")
        expect(guest.get_by_text("There are no runs yet")).to_be_visible()
        assert store.runs() == [original]
    guest.context.close()
    hosts = {urlsplit(url).netloc for url in requested if url.startswith(("http", "ws"))}
    assert hosts == {urlsplit(address).netloc}


def test_behind_a_login_runs_follow_the_name(browser, home, monkeypatch):
    monkeypatch.setenv("RULEFRONT_USER_HEADER", "X-Forwarded-User")
    saved = Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront"
    with dashboard(home) as address:
        first, again, other = (
            browser.new_context(extra_http_headers={"X-Forwarded-User": name}).new_page() for name in "aab"
        )
        assert stored_by(first, address) == 0
        press(first, "Open a saved run")
        first.locator("input[type=file]").set_input_files(saved)
        first.wait_for_url("**/fronts?*")
        assert (stored_by(again, address), stored_by(other, address)) == (1, 0)
    for page in (first, again, other):
        page.context.close()


def test_a_run_outlives_its_server_and_resumes_after_the_whole_machine_goes(page, home, monkeypatch):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", "1")
    store = Store(home)
    with dashboard(home) as address:
        page.goto(f"{address}/train?data=sample:german")
        for method in set(DEFAULT_METHODS) - {"rerx"}:
            page.locator(f".st-key-train_{method} label").click()
            settle(page)
        page.get_by_role("radio", name="Thorough").click()
        settle(page)
        press(page, "Start training")
        run_id = until(store.runs)[0].id
        worker = child_with("rulefront.runs", child_with(f"--server.port={urlsplit(address).port}"))
    # The server has been killed. The worker goes on alone, until it is killed too, as when a container stops.
    at_the_kill = store.run(run_id).revision
    finished = until(lambda: store.run(run_id).revision > at_the_kill and load_comparison(store, run_id).solutions)
    everything = [worker, *worker.children(recursive=True)]
    for process in everything:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until_gone(everything)
    with dashboard(home) as address:
        page.goto(f"{address}/runs")
        expect(page.get_by_text("interrupted", exact=True)).to_be_visible()
        press(page, "Resume")
        expect(page.get_by_text("finished", exact=True)).to_be_visible(timeout=300_000)
    solutions = load_comparison(store, run_id).solutions
    assert solutions[: len(finished)] == finished
    assert solutions == compare(read_table("german"), methods=["rerx"], trials=200).solutions


def test_a_link_can_be_withdrawn_and_a_deleted_run_leaves_nothing(browser, page, home, monkeypatch):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", "1")
    guest = browser.new_context(viewport=page.viewport_size).new_page()
    guest.set_default_timeout(120_000)
    with dashboard(home) as address:
        page.goto(address)
        page.locator("input[type=file]").set_input_files(
            {"name": "ward.csv", "mimeType": "text/csv", "buffer": patients()}
        )
        page.wait_for_url("**data=upload*")
        settle(page)
        press(page, "Next: choose methods")
        for method in set(DEFAULT_METHODS) - {"cart"}:
            page.locator(f".st-key-train_{method} label").click()
            settle(page)
        press(page, "Start training")
        page.wait_for_url("**/fronts?*pin=*", timeout=300_000)
        go_to(page, "Runs")
        press(page, "Share")
        old = page.get_by_role("dialog").locator("code").inner_text()
        guest.goto(old.replace("/fronts", "/report"))
        expect(guest.get_by_role("button", name="Save the run")).to_be_visible()
        press(page, "Withdraw this link")
        expect(page.get_by_role("dialog").locator("code")).to_contain_text("&key=")
        new = page.get_by_role("dialog").locator("code").inner_text()
        # The guest's page is still open, with its buttons.
        downloads = []
        guest.on("download", lambda download: downloads.append(download))
        press(guest, "Save the run")
        expect(guest.get_by_text("No comparison is open")).to_be_visible()
        assert not downloads
        guest.goto(old)
        expect(guest.get_by_text("This link was withdrawn")).to_be_visible()
        guest.goto(new)
        expect(guest.get_by_text("This run was shared with you")).to_be_visible()
        go_to(guest, "Report")
        guest.reload()
        with guest.expect_download() as download:
            press(guest, "Save the run")
        elsewhere = Store(home.with_name("elsewhere"))
        assert elsewhere.table(unpack_run(elsewhere, download.value.path().read_bytes())).frame["name"].isna().all()

        page.keyboard.press("Escape")
        assert holding(home, SECRET)
        press(page, "Delete")
        press(page, "Delete for good")
        expect(page.get_by_text("There are no runs yet")).to_be_visible()
        assert holding(home, SECRET) == []
        go_to(page, "Data")
        expect(page.get_by_text("Start with your table")).to_be_visible()
    guest.context.close()
