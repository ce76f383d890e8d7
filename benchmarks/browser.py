"""Starting the dashboard and driving it in Chromium, for the browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

expect.set_options(timeout=60_000)

_PLACE_OF_POINT = """id => {
    const plot = document.querySelector('.st-key-front .js-plotly-plot');
    for (const trace of plot?._fullData ?? []) {
        const index = (trace.customdata ?? []).findIndex(point => point[0] === id);
        if (index < 0 || !plot.querySelector('.point')) continue;
        const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
        return [box.x + xaxis._offset + xaxis.d2p(trace.x[index]), box.y + yaxis._offset + yaxis.d2p(trace.y[index])];
    }
}"""
_ANSWERED = """text => document.querySelector('[data-test-script-state=notRunning]')
    && document.body.innerText.includes(text)
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')].every(chart => chart.querySelector('.main-svg'))"""


def chromium_path() -> str | None:
    names = (os.environ.get("RULEFRONT_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def dashboard(
    home: Path, python: str = sys.executable, listen_on: str = "127.0.0.1", port: int | None = None
) -> Iterator[str]:
    """A fresh server with its store in `home`. Yields its address."""
    port = port or free_port()
    home.mkdir(parents=True, exist_ok=True)
    command = [python, "-m", "rulefront", "app", "--port", str(port), "--address", listen_on, "--no-browser"]
    server = subprocess.Popen(
        command, cwd=home, env=os.environ | {"RULEFRONT_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    try:
        wait_for_port(port, server)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def wait_for_port(port: int, server: subprocess.Popen) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if server.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError(f"Nothing came to listen on port {port}.")


def settle(page: Page) -> None:
    """Wait until the script has ended and the charts have had time to draw."""
    page.wait_for_timeout(300)
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=60_000)
    page.wait_for_timeout(500)


def seconds_to_answer(page: Page, act: Callable[[], object], text: str) -> float:
    """From the act until this text is shown, the script has ended and every chart is drawn."""
    settle(page)
    start = time.perf_counter()
    act()
    page.wait_for_function(_ANSWERED, arg=text, timeout=120_000)
    return time.perf_counter() - start


def go_to(page: Page, title: str) -> None:
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def press(page: Page, label: str) -> None:
    page.get_by_role("button", name=label).first.click()


def hover_point(page: Page, solution_id: str) -> None:
    """Plotly's drag layer covers the points, so one is found by its place on the axes."""
    page.mouse.move(*page.wait_for_function(_PLACE_OF_POINT, arg=solution_id, timeout=60_000).json_value())
    page.wait_for_timeout(200)


def click_here(page: Page) -> None:
    page.mouse.down()
    page.mouse.up()
