"""Who may do what: a bearer token for programs, and a signed cookie for browsers."""

from __future__ import annotations

import hmac
import time

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

PUBLIC_PATHS = frozenset(
    ["/healthz", "/readyz", "/login"]
    + [f"/static/{name}" for name in ("dashboard.css", "icon.svg", "login.js")]
)
SESSION_SECONDS = 7 * 86_400


class Access:
    """The cookie holds no token, only an expiry that the token signs. A new token ends them all."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        # Browsers share cookies among a host's ports, so two servers need two names.
        self._cookie = f"gatelearn-{self._signed('name')[:8]}"

    def check(self, request: Request) -> None:
        """Raise unless the request has the token, or comes from a page that has logged in."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if not self.is_token(token):
                raise _unauthorized("the token is wrong")
        elif not self._is_session(request.cookies.get(self._cookie, "")):
            raise _unauthorized("the request has no token")
        elif request.method not in ("GET", "HEAD") and not is_same_origin(request):
            raise HTTPException(403, "another origin cannot act here; use the token instead")

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(errors="replace"), self._token)

    def log_in(self, request: Request, response: Response) -> None:
        # Behind a proxy that ends TLS, only the browser's Origin shows that there is any.
        secure = request.headers.get("origin", request.url.scheme).startswith("https")
        session = self._session(str(int(time.time()) + SESSION_SECONDS))
        response.set_cookie(
            self._cookie, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )

    def log_out(self, response: Response) -> None:
        response.delete_cookie(self._cookie, httponly=True)

    def _is_session(self, cookie: str) -> bool:
        expiry = cookie.partition(".")[0]
        signed = hmac.compare_digest(cookie.encode(), self._session(expiry).encode())
        return signed and int(expiry) > time.time()

    def _session(self, expiry: str) -> str:
        return f"{expiry}.{self._signed(f'session {expiry}')}"

    def _signed(self, text: str) -> str:
        return hmac.new(self._token, text.encode(), "sha256").hexdigest()


def is_same_origin(request: Request) -> bool:
    """SameSite is not enough: to a cookie, another port of this host is the same site."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return headers.get("origin", "").partition("://")[2] == headers.get("host")


def _unauthorized(cause: str) -> HTTPException:
    message = f"{cause}; send the server's as `Authorization: Bearer TOKEN`"
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
