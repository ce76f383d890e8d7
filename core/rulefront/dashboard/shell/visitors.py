"""Who is asking. On a shared server each browser, or each login, is a visitor with runs of their own."""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rulefront.dashboard.shell import state
from rulefront.dashboard.shell.reach import has_own_login, server_is_shared
from rulefront.errors import InputError
from rulefront.runs.store import Store

COOKIE = "rulefront_visitor"
_SECRET = re.compile("[0-9a-f]{32}")
# Streamlit cannot set a cookie from the server. Each visit renews this one for a year.
_SET_COOKIE = """<style>.stElementContainer:has(.rf-visitor) { display: none; }</style>
<div class="rf-visitor"></div>
<script>
document.cookie = "%s=%s; path=/; max-age=31536000; samesite=lax" + (location.protocol === "https:" ? "; secure" : "");
</script>"""
_Made = TypeVar("_Made")
_downloader: ContextVar[tuple[str | None, str | None]] = ContextVar("downloader", default=(None, None))


def admit() -> None:
    """From here on, every `Store()` is the visitor's own."""
    Store.current_visitor, Store.current_key = _visitor, _key
    if server_is_shared() and not has_own_login() and not login():
        st.html(_SET_COOKIE % (COOKIE, _secret()), unsafe_allow_javascript=True)


def login() -> str | None:
    """Who the provider or the proxy vouches for, if anyone."""
    if has_own_login():
        # Only these two claims are sure to last, and to be nobody else's. An email address is neither.
        return json.dumps([st.user.get("iss"), st.user["sub"]]) if st.user.get("is_logged_in") else None
    header = os.environ.get("RULEFRONT_USER_HEADER")
    return st.context.headers.get(header) if header else None


def on_their_behalf(make: Callable[[], _Made]) -> Callable[[], _Made]:
    """A download is made outside any session. It may read what the visitor who was offered it may read by then."""
    asker = (_visitor(), _key())

    def made() -> _Made:
        token = _downloader.set(asker)
        try:
            return make()
        finally:
            _downloader.reset(token)

    return made


def _visitor() -> str | None:
    if not server_is_shared():
        return None
    if get_script_run_ctx(suppress_warning=True) is None:
        return _downloader.get()[0] or secrets.token_hex(16)
    if has_own_login() and not login():
        raise InputError("Please log in first.")
    if "visitor" not in st.session_state:
        kind = "openid" if has_own_login() else "login"
        identity = f"{kind}:{name}" if (name := login()) else f"cookie:{_secret()}"
        # Hashed, so that a copy of the store gives nobody a cookie.
        st.session_state["visitor"] = hashlib.sha256(identity.encode()).hexdigest()
    return str(st.session_state["visitor"])


def _key() -> str | None:
    if not server_is_shared():
        return None
    return _downloader.get()[1] if get_script_run_ctx(suppress_warning=True) is None else state.view().key


def _secret() -> str:
    if "visitor_secret" not in st.session_state:
        sent = str(st.context.cookies.get(COOKIE))
        st.session_state["visitor_secret"] = sent if _SECRET.fullmatch(sent) else secrets.token_hex(16)
    return str(st.session_state["visitor_secret"])
