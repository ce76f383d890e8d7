"""`python -m tests.browser.provider --port N` is oidc-provider-mock, an OpenID Connect provider that admits anyone.

Its last release for Python 3.11 was written for an older Authlib, so the names that have moved are supplied here.
"""

import time

from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from joserfc.jwk import RSAKey
from oidc_provider_mock.__main__ import run
from oidc_provider_mock._app import OpenIDCode


def adapt():
    FlaskOAuth2Request.redirect_uri = property(lambda request: request.payload.redirect_uri)
    FlaskOAuth2Request.data = property(lambda request: request.payload.data)
    OpenIDCode.resolve_client_private_key = lambda code, client: RSAKey.import_key(code.get_jwt_config(None)["key"])
    OpenIDCode.get_client_algorithm = lambda code, client: code.get_jwt_config(None)["alg"]
    OpenIDCode.get_client_claims = lambda code, client: {
        "iss": code.get_jwt_config(None)["iss"],
        "aud": [client.get_client_id()],
        "exp": int(time.time()) + 3600,
    }


if __name__ == "__main__":
    adapt()
    run()
