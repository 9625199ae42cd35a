"""The page's files and its API. The key travels in a header, which no other site's page can make it send."""

from __future__ import annotations

import mimetypes
import threading
from pathlib import Path
from typing import Any, Callable, Dict, Optional

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from radard.common.errors import InputError
from radard.config.plan import Plan
from radard.setup.page.session import Session

MAX_BODY_BYTES = 16 * 1024
HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]
_OWN_FILES = Path(__file__).with_name("static")
_DASHBOARD_FILES = Path(__file__).parents[2] / "dashboard/static"
_LINK_IS_SPENT = "This link has been used, or is of an earlier set-up. Run sudo radard setup for a new one."


class _Wish(BaseModel):
    """Each action reads its own fields."""

    token: str = ""
    plan: Dict[str, Any] = {}
    based_on: Dict[str, Any] = {}
    is_on: bool = False
    place: Optional[str] = None


def build_app(session: Session) -> Starlette:
    shared = [_DASHBOARD_FILES / name for name in ("base.css", "dom.js", "icon.svg")]
    files = {path.name: path.read_bytes() for path in (*shared, *_OWN_FILES.iterdir())}
    visitor, acting = session.visitor, threading.Lock()
    actions: dict[str, Callable[[_Wish], None]] = {
        "save": lambda wish: session.save(Plan.checked(wish.plan), Plan.checked(wish.based_on)),
        "practise": lambda wish: session.practise(wish.is_on),
        "calibrate": lambda wish: session.calibrate(wish.place),
        "stop": lambda _: session.stop_calibrating(),
        "test": lambda _: session.raise_test(),
        "finish": lambda _: session.finish(),
    }

    def require_key(request: Request) -> None:
        if not visitor.admits(request.headers.get("x-setup-key", "")):
            raise HTTPException(401, _LINK_IS_SPENT)

    async def file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=mimetypes.guess_type(name)[0])

    async def enter(request: Request) -> Response:
        key = visitor.enter((await _read(request)).token, request.client.host if request.client else "")
        if key is None:
            raise HTTPException(401, _LINK_IS_SPENT)
        return JSONResponse({"key": key})

    async def view(request: Request) -> Response:
        require_key(request)
        if "touched" in request.query_params:
            visitor.touch()
        return JSONResponse(session.view())

    async def act(request: Request) -> Response:
        require_key(request)
        action, wish = actions.get(request.path_params["action"]), await _read(request)
        if action is None:
            raise HTTPException(404)
        if not acting.acquire(blocking=False):
            raise HTTPException(429, "the last request is still being worked on")
        try:
            visitor.touch()
            await run_in_threadpool(action, wish)
        except (InputError, OSError) as error:
            raise HTTPException(409, str(error)) from None
        finally:
            acting.release()
        return JSONResponse(session.view())

    routes = [
        Route("/", file),
        Route("/{name}", file),
        Route("/api/enter", enter, methods=["POST"]),
        Route("/api/view", view),
        Route("/api/{action}", act, methods=["POST"]),
    ]
    return Starlette(routes=routes)


async def _read(request: Request) -> _Wish:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise HTTPException(413, f"a request may be {MAX_BODY_BYTES // 1024} KiB at most")
        return _Wish.model_validate_json(body)
    except (ValidationError, ClientDisconnect):
        raise HTTPException(400, "the request is malformed") from None
