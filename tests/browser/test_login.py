"""Streamlit's OpenID Connect login, against a provider on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import dashboard, free_port, press, settle, wait_for_port
from rulefront.runs.store import Store

SAVED = Path(__file__).parents[1] / "fixtures" / "version-1" / "run.rulefront"
SECRETS = """[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "{cookie_secret}"
client_id = "rulefront"
client_secret = "any"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


@pytest.fixture
def provider():
    port = free_port()
    command = [sys.executable, "-m", "tests.browser.provider", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def address(home, provider):
    port = free_port()
    (home / ".streamlit").mkdir(parents=True)
    secrets = SECRETS.format(port=port, provider=provider, cookie_secret=os.urandom(32).hex())
    (home / ".streamlit" / "secrets.toml").write_text(secrets)
    with dashboard(home, port=port) as url:
        yield url


def logged_in(browser, link, name):
    """A new browser profile, which follows the link and has to log in on the way."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(120_000)
    # The provider's page would fetch a style sheet from the web.
    context.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    page = context.new_page()
    page.goto(link)
    expect(page.get_by_text("Log in to Rulefront")).to_be_visible()
    settle(page)
    assert "A comparison" not in page.inner_text("body")
    press(page, "Log in")
    page.locator("input[name=sub]").fill(name)
    page.locator("input[name=sub]").press("Enter")
    page.wait_for_url(f"{link}*")
    return page


def test_runs_follow_a_login_to_another_browser(browser, address, home):
    first = logged_in(browser, f"{address}/runs", "ann")
    press(first, "Open a saved run")
    first.locator("input[type=file]").set_input_files(SAVED)
    first.wait_for_url("**/fronts?*")
    first.context.close()
    (run,) = Store(home).runs()

    other = logged_in(browser, f"{address}/fronts?run={run.id}", "bob")
    expect(other.get_by_text("This run was shared with you")).to_be_visible()
    other.goto(f"{address}/runs")
    expect(other.get_by_text("There are no runs yet")).to_be_visible()
    other.context.close()

    again = logged_in(browser, f"{address}/runs", "ann")
    expect(again.get_by_role("button", name="Rename")).to_have_count(1)
    press(again, "Log out")
    press(again, "End session")
    expect(again.get_by_text("Log in to Rulefront")).to_be_visible()
    again.goto(f"{address}/runs")
    expect(again.get_by_text("Log in to Rulefront")).to_be_visible()
    again.context.close()
