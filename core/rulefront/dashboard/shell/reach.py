"""Who can reach this server, as far as its settings tell."""

import ipaddress
import os

import streamlit as st


def server_is_shared() -> bool:
    """Whether visitors are kept apart."""
    return _declared_shared() or not is_loopback(st.get_option("server.address"))


def others_may_connect() -> bool:
    """A container must listen on every interface, so it says with a 0 that only its own computer is to reach it."""
    return _declared_shared() or (server_is_shared() and os.environ.get("RULEFRONT_SHARED_SERVER") != "0")


def has_own_login() -> bool:
    """Whether Streamlit's secrets name an OpenID Connect provider."""
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def is_loopback(address: str | None) -> bool:
    """With no address, Streamlit listens on every interface."""
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def _declared_shared() -> bool:
    """Behind a proxy it may listen on loopback and still be shared."""
    said = os.environ.get("RULEFRONT_SHARED_SERVER", "") not in ("", "0")
    return said or bool(os.environ.get("RULEFRONT_USER_HEADER")) or has_own_login()
