"""Which host names the server answers to, however it is started, and what it does while nobody visits."""

import asyncio
import http.client
import re
import subprocess
import sys
import time
import webbrowser
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import pytest
import streamlit as st

from benchmarks.browser import free_port, wait_for_port
from rulefront.dashboard.shell import serving
from rulefront.runs.store import Store
from tests.waiting import until

ROOT = Path(__file__).parents[2]
STARTS = {
    "rulefront app": ["rulefront", "app", "--no-browser", "--port"],
    "streamlit run": ["streamlit", "run", str(ROOT / "app.py"), "--server.headless=true", "--server.port"],
}
LOCAL = ["localhost", "LOCALHOST.", "127.0.0.1", "[::1]", "rules.localhost"]
FOREIGN = ["rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example", "notlocalhost", "192.0.2.1"]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@contextmanager
def server(start, folder):
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-m", *STARTS[start], str(port)], cwd=folder, stdout=subprocess.DEVNULL
    ) as process:
        try:
            wait_for_port(port, process)
            yield port
        finally:
            process.kill()


def statuses(port, name):
    """Of a page and of the WebSocket. The name is only a header: the connection is always to loopback."""
    found = []
    for path, headers in (("/", {}), ("/_stcore/stream", UPGRADE | {"Origin": f"http://{name}:{port}"})):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request("GET", path, headers=headers | {"Host": f"{name}:{port}"})
            found.append(connection.getresponse().status)
    return found


@pytest.mark.parametrize("start", STARTS)
def test_on_loopback_only_local_names_are_answered(start, tmp_path):
    with server(start, tmp_path) as port:
        assert [statuses(port, name) for name in LOCAL] == [[200, 101]] * len(LOCAL)
        assert [statuses(port, name) for name in FOREIGN] == [[403, 403]] * len(FOREIGN)


def test_a_shared_server_answers_to_its_proxys_name(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", "1")
    with server("streamlit run", tmp_path) as port:
        assert statuses(port, "rules.example") == [200, 101]


def set_options(monkeypatch, **options):
    usual = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: options.get(name.removeprefix("server."), usual(name)))


def test_a_container_is_not_shared_until_it_is_told_so(monkeypatch):
    set_options(monkeypatch, address="0.0.0.0")
    assert serving.answers_to("rules.example")
    monkeypatch.setenv(*re.search(r"(RULEFRONT_SHARED_SERVER)=(\w+)", (ROOT / "Dockerfile").read_text()).groups())
    assert serving.answers_to("localhost:8501") and not any(map(serving.answers_to, [*FOREIGN, "", "["]))
    monkeypatch.setenv("RULEFRONT_USER_HEADER", "X-Forwarded-User")
    assert serving.answers_to("rules.example")


@pytest.mark.parametrize("shared", ["0", "1"])
def test_streamlits_own_list_names_the_other_hosts(monkeypatch, shared):
    monkeypatch.setenv("RULEFRONT_SHARED_SERVER", shared)
    set_options(monkeypatch, address="127.0.0.1", allowedHosts=["Rules.example", "*.bank.example"])
    assert all(map(serving.answers_to, ["rules.example:443", "risk.bank.example", "127.0.0.1:8501"]))
    assert not any(map(serving.answers_to, [*FOREIGN, "otherbank.example"]))


def test_an_idle_server_opens_the_browser_and_clears_old_uploads(monkeypatch):
    store, opened, later = Store(), [], time.time() + 25 * 3600
    store.add_upload("a.csv", b"x")
    set_options(monkeypatch, address="::1", port=8600, headless=False)
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr(serving, "compiling_in_background", nullcontext)
    monkeypatch.setattr(serving, "keep_a_worker_warm", lambda: None)
    monkeypatch.setattr(serving, "_SECONDS_BETWEEN_TIDYINGS", 0.01)
    monkeypatch.setattr(time, "time", lambda: later)

    async def idle():
        async with serving.lifespan(None):
            await asyncio.to_thread(until, lambda: opened and not store.db.execute("SELECT 1 FROM uploads").fetchall())

    asyncio.run(idle())
    assert opened == ["http://[::1]:8600/"]
