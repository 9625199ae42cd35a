"""Who may ask: the dashboard's own pages, and where a login is needed, a carer who has one."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from radard.dashboard.logins import Logins

SESSION_COOKIE = "radard_session"
WITHOUT_LOGIN = "dashboard"  # who acts, where nobody logs in
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access:
    def __init__(self, logins: Logins, on_loopback: bool) -> None:
        self.logins = logins
        self.on_loopback = on_loopback

    def login_needed(self) -> bool:
        return not self.on_loopback or self.logins.are_required()

    def carer(self, connection: HTTPConnection) -> str | None:
        if not self.login_needed():
            return WITHOUT_LOGIN
        return self.logins.carer(connection.cookies.get(SESSION_COOKIE, ""))


class Guard:
    """ASGI middleware. Static files hold no data and are open; all under /api/ is checked."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._app
        refusal = await self._refusal(HTTPConnection(scope))
        if refusal is not None:
            status, reason = refusal
            app = JSONResponse({"error": reason}, status) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    async def _refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        # Another site can point a name of its own at 127.0.0.1, and so become "the same origin".
        if self._access.on_loopback and not _names_loopback(connection):
            return 403, "Open the dashboard as localhost or 127.0.0.1."
        path = connection.scope["path"]
        if not path.startswith("/api/"):
            return None
        if _is_from_another_site(connection):
            return 403, "Requests from other sites are refused."
        content_type = connection.headers.get("content-type", "").partition(";")[0].strip()
        if connection.scope.get("method") == "POST" and content_type != "application/json":
            return 415, "Send application/json."  # which no form on another site can
        if path == "/api/login":
            return None
        connection.state.carer = await run_in_threadpool(self._access.carer, connection)
        return None if connection.state.carer else (401, "Log in first.")


def _names_loopback(connection: HTTPConnection) -> bool:
    try:
        name = urlsplit(f"//{connection.headers.get('host', '')}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _is_from_another_site(connection: HTTPConnection) -> bool:
    scheme = "https" if connection.scope["scheme"] in ("https", "wss") else "http"
    own_origin = f"{scheme}://{connection.headers.get('host')}"
    same_origin = connection.headers.get("origin", own_origin) == own_origin
    return not same_origin or connection.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
