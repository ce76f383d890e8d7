"""`python -m tests.browser.provider --port N` is oidc-provider-mock, an OpenID Connect provider that admits anyone."""

from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from oidc_provider_mock.__main__ import run

if __name__ == "__main__":
    # Its last release for Python 3.11 looks for these where Authlib used to have them.
    for name in ("redirect_uri", "scope", "data"):
        if not hasattr(FlaskOAuth2Request, name):
            setattr(FlaskOAuth2Request, name, property(lambda request, name=name: getattr(request.payload, name)))
    run()
