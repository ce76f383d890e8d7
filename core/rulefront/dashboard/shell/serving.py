"""The web server around the pages: which host names it answers to, and its housekeeping.

Streamlit's `server.allowedHosts` is one fixed list, for WebSockets only. Ours depends on whether the server is shared.
"""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from rulefront.dashboard.shell.reach import is_loopback, others_may_connect
from rulefront.dashboard.shell.warming import warm_up
from rulefront.errors import InputError
from rulefront.runs.compiling import compiling_in_background
from rulefront.runs.folder import home_folder
from rulefront.runs.queue import keep_a_worker_warm
from rulefront.runs.store import Store

_SECONDS_BETWEEN_TIDYINGS = 60
_SECONDS_BETWEEN_WARMINGS = 3
_REFUSAL = (
    "This Rulefront is not shared, so it answers only to localhost and 127.0.0.1. "
    "To let others reach it, start it with RULEFRONT_SHARED_SERVER=1."
)


def answers_to(host: str) -> bool:
    """A web page can point its own name at this computer (DNS rebinding), but cannot change the name that is sent."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return False
    # Docker users are often told to open 0.0.0.0.
    if is_loopback(name) or name.endswith(".localhost") or name == "0.0.0.0":
        return True
    if listed := st.get_option("server.allowedHosts"):
        patterns = [pattern.strip().lower().removesuffix(".") for pattern in listed]
        return any(name.endswith(p[1:]) if p == "*" or p.startswith("*.") else name == p for p in patterns)
    return others_may_connect()


class HostCheck:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and not answers_to(Headers(scope=scope).get("host", "")):
            answer = PlainTextResponse(_REFUSAL, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)


MIDDLEWARE = [Middleware(HostCheck)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    with compiling_in_background():
        warm_up()
        if not st.get_option("server.headless"):
            # Streamlit does this only for a plain script.
            threading.Thread(target=webbrowser.open, args=(_own_address(),), daemon=True).start()
        chores = [asyncio.create_task(_keep_tidy()), asyncio.create_task(_keep_warm())]
        yield
    for chore in chores:
        chore.cancel()


def _own_address() -> str:
    address = st.get_option("server.address")
    host = "localhost" if address in (None, "", "0.0.0.0", "::") else f"[{address}]" if ":" in address else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}"


async def _keep_warm() -> None:
    while True:
        # If none can be started, the run that needs one says why.
        with suppress(OSError):
            await asyncio.to_thread(keep_a_worker_warm)
        await asyncio.sleep(_SECONDS_BETWEEN_WARMINGS)


async def _keep_tidy() -> None:
    """Old uploads go even if nobody visits."""
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_TIDYINGS)
        await asyncio.to_thread(_tidy)


def _tidy() -> None:
    # Opening the store tidies it. The pages say what is wrong with one that does not open.
    with suppress(InputError):
        Store(home_folder())
