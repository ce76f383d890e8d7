"""Who is asking. On a shared server each browser, or each login, is a visitor with runs of their own."""

import hashlib
import ipaddress
import os
import re
import secrets

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rulefront.runs.store import Store

COOKIE = "rulefront_visitor"
_SECRET = re.compile("[0-9a-f]{32}")
# Streamlit cannot set a cookie from the server. Each visit renews this one for a year.
_SET_COOKIE = """<style>.stElementContainer:has(.rf-visitor) { display: none; }</style>
<div class="rf-visitor"></div>
<script>
document.cookie = "%s=%s; path=/; max-age=31536000; samesite=lax" + (location.protocol === "https:" ? "; secure" : "");
</script>"""


def server_is_shared() -> bool:
    """Behind a proxy it may listen on loopback and still be shared, which only its settings can tell."""
    declared = os.environ.get("RULEFRONT_SHARED_SERVER", "") not in ("", "0") or os.environ.get("RULEFRONT_USER_HEADER")
    return bool(declared) or not is_loopback(st.get_option("server.address"))


def is_loopback(address: str | None) -> bool:
    """With no address, Streamlit listens on every interface."""
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def admit() -> None:
    """From here on, every `Store()` is the visitor's own."""
    Store.current_visitor = _visitor
    if server_is_shared() and not login():
        st.html(_SET_COOKIE % (COOKIE, _secret()), unsafe_allow_javascript=True)


def login() -> str | None:
    """The name that the proxy vouches for, if any."""
    header = os.environ.get("RULEFRONT_USER_HEADER")
    return st.context.headers.get(header) if header else None


def _visitor() -> str | None:
    if not server_is_shared():
        return None
    if get_script_run_ctx(suppress_warning=True) is None:
        # A download is made outside any session. It reads a run by its id, and owns none.
        return secrets.token_hex(16)
    if "visitor" not in st.session_state:
        # Hashed, so that a copy of the store gives nobody a cookie.
        identity = f"login:{name}" if (name := login()) else f"cookie:{_secret()}"
        st.session_state["visitor"] = hashlib.sha256(identity.encode()).hexdigest()
    return str(st.session_state["visitor"])


def _secret() -> str:
    if "visitor_secret" not in st.session_state:
        sent = str(st.context.cookies.get(COOKIE))
        st.session_state["visitor_secret"] = sent if _SECRET.fullmatch(sent) else secrets.token_hex(16)
    return str(st.session_state["visitor_secret"])
