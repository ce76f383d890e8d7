"""Ten people on one server: `python -m benchmarks.shared_server`.

Each has a browser profile of their own. All start the default comparison of a sample at the same moment, go on using
other pages while the runs queue, and then read their results. Times are wall-clock, from the click until the page has
been drawn, so run it on an idle computer. The browsers share its cores with the server, and use most of them. So a
further visitor, who draws nothing, times the server's own answers throughout.
"""

import argparse
import asyncio
import itertools
import os
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.async_api import Browser, Page, async_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.browser import chromium_path, dashboard
from rulefront import read_table
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison

_SAMPLES = ("german", "heart")
# By page, something that shows only once it has been drawn.
_WHILE_WAITING = {"Runs": "text=Rename", "CREP": "h1:has-text('What is CREP')", "Data": "text=Class balance"}
_WITH_RESULTS = {"Fronts": ".st-key-front .point", "Rules": ".rf-card >> nth=1", "Report": "text=Per-rule CSV"}
_SECONDS_TO_READ = (3, 7)
# Without a graphics card, animations alone would keep the cores busy.
_STILL = "*, *::before, *::after { animation: none !important; transition: none !important; }"


class Visitor:
    def __init__(self, page: Page, number: int, waits: dict[str, list[float]]) -> None:
        self.page, self.waits, self.chance = page, waits, random.Random(number)
        self.sample = _SAMPLES[number % len(_SAMPLES)]

    async def arrive(self, address: str) -> None:
        await self.page.goto(f"{address}/train?data=sample:{self.sample}")
        await self.page.get_by_role("button", name="Start training").wait_for()
        await self.page.add_style_tag(content=_STILL)

    async def start(self) -> None:
        await self._timed("start a run, all at once", "button:has-text('Start training')", "text=close this tab")

    async def go_to(self, title: str, drawn: str, phase: str) -> None:
        await asyncio.sleep(self.chance.uniform(*_SECONDS_TO_READ))
        await self._timed(phase, f"[data-testid=stTopNavLink]:has-text('{title}'):visible", drawn)

    async def browse_until(self, ended: asyncio.Event) -> None:
        for title, drawn in itertools.cycle(_WHILE_WAITING.items()):
            if ended.is_set():
                return
            await self.go_to(title, drawn, "change page while runs go")

    async def read_results(self, phase: str) -> None:
        for title, drawn in _WITH_RESULTS.items():
            await self.go_to(title, drawn, phase)

    async def _timed(self, name: str, clicked: str, drawn: str) -> None:
        target = await self.page.wait_for_selector(clicked)
        assert target is not None
        start = time.perf_counter()
        await target.dispatch_event("click")
        await self.page.wait_for_selector(drawn)
        self.waits[name].append(time.perf_counter() - start)


async def _visitor(browser: Browser, number: int, waits: dict[str, list[float]]) -> Visitor:
    context = await browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(300_000)
    return Visitor(await context.new_page(), number, waits)


async def _probe(address: str, run_id: str, waits: list[float]) -> None:
    """Ask for the fronts and the rules of a finished run in turn, over Streamlit's own protocol."""
    async with connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as line:
        for page in itertools.cycle(("fronts", "rules")):
            request, start = BackMsg(), time.perf_counter()
            request.rerun_script.page_name, request.rerun_script.query_string = page, f"run={run_id}"
            await line.send(request.SerializeToString())
            answer = b""
            while True:
                answer += (frame := await line.recv(decode=False))
                message = ForwardMsg.FromString(frame)
                if message.HasField("script_finished") and message.script_finished == message.FINISHED_SUCCESSFULLY:
                    break
            if b"data-solution" not in answer:
                raise RuntimeError(f"The page {page} showed no rule set.")
            waits.append(time.perf_counter() - start)
            await asyncio.sleep(2)


async def _watch(store: Store, count: int, ended: asyncio.Event) -> tuple[int, int]:
    """The most runs that went at once, and the most that waited."""
    going = waiting = 0
    while len(runs := store.runs()) <= count or any(run.active for run in runs):
        going = max(going, sum(run.status == "running" for run in runs))
        waiting = max(waiting, sum(run.status == "waiting" for run in runs))
        await asyncio.sleep(1)
    ended.set()
    return going, waiting


async def measure(address: str, store: Store, count: int, shown: str) -> None:
    waits: dict[str, list[float]] = defaultdict(list)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])
        visitors = [await _visitor(browser, number, waits) for number in range(count)]
        await asyncio.gather(*(visitor.arrive(address) for visitor in visitors))
        probing = asyncio.create_task(_probe(address, shown, waits["the server's answer alone"]))
        start, ended = time.perf_counter(), asyncio.Event()
        watching = asyncio.create_task(_watch(store, count, ended))
        await asyncio.gather(*(visitor.start() for visitor in visitors))
        browsing = asyncio.gather(*(visitor.browse_until(ended) for visitor in visitors))
        going, waiting = await watching
        seconds = time.perf_counter() - start
        await browsing
        for phase in ("open results, first time", "open results again"):
            await asyncio.gather(*(visitor.read_results(phase) for visitor in visitors))
        if probing.done():
            probing.result()
        probing.cancel()
    finished = sum(run.status == "finished" and not run.resumable and run.id != shown for run in store.runs())
    print(f"{finished} of {count} runs finished in {seconds:.0f} s; at most {going} went and {waiting} waited at once.")
    print(f"{'':28}{'clicks':>7}{'median s':>10}{'95% s':>8}{'worst s':>9}")
    for name, times in waits.items():
        print(f"{name:28}{len(times):7}{np.median(times):10.2f}{np.percentile(times, 95):8.2f}{max(times):9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=10)
    count = parser.parse_args().visitors
    os.environ["RULEFRONT_SHARED_SERVER"] = "1"
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as address:
        store = Store(Path(home))
        shown = work(store, create_comparison(store, read_table("german"), Settings())).id
        try:
            asyncio.run(measure(address, store, count, shown))
        finally:
            # Workers outlive the server.
            for run in store.runs():
                store.request_stop(run.id)


if __name__ == "__main__":
    main()
