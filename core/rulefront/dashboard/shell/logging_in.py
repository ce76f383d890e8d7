"""The login through Streamlit's OpenID Connect support. Where one is set up, no page opens without it."""

from importlib.util import find_spec

import streamlit as st
from streamlit.errors import StreamlitAuthError

from rulefront.dashboard.shell import layout, visitors
from rulefront.dashboard.shell.reach import has_own_login

_HIDDEN = """<style>.stElementContainer:has(.rf-login) { display: none; }</style><div class="rf-login"></div>"""
# The provider sends everyone back to the first page, which would lose a link that they had followed.
_REMEMBER = _HIDDEN + """<script>sessionStorage.setItem("rulefront_wanted", location.href);</script>"""
_RETURN = (
    _HIDDEN
    + """<script>{
const wanted = sessionStorage.getItem("rulefront_wanted");
sessionStorage.removeItem("rulefront_wanted");
if (wanted && wanted !== location.href) location.replace(wanted);
}</script>"""
)


def require_login() -> None:
    if not has_own_login():
        return
    if visitors.login():
        st.html(_RETURN, unsafe_allow_javascript=True)
        return
    layout.apply_style()
    st.html(_REMEMBER, unsafe_allow_javascript=True)
    layout.heading("Log in to Rulefront", "Your runs are kept under your login, and follow you to any browser.")
    if find_spec("authlib") is None:
        layout.notice(
            "error", 'This server lacks the packages for its login. Install them: pip install "streamlit[auth]"'
        )
    elif st.button("Log in", type="primary", icon=":material/login:"):
        try:
            st.login()
        except StreamlitAuthError as error:
            layout.notice("error", f"This server's login is not set up properly. {' '.join(str(error).split())}")
    st.stop()


def show_account() -> None:
    if has_own_login():
        name = st.user.get("email") or st.user.get("name") or st.user["sub"]
        st.button(f"Log out {layout.literal(str(name))}", icon=":material/logout:", on_click=st.logout)
