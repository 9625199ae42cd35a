"""The HTTP routes. The page is static files; all that it shows comes from /api/."""

from __future__ import annotations

import re
import sqlite3
import time
from contextlib import contextmanager
from datetime import date, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Iterator, Literal, Optional, TypeVar, Union

from pydantic import BaseModel, Field, RootModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from radard.alerts.maintenance import MAX_MAINTENANCE_S
from radard.dashboard import export, incident
from radard.dashboard.clock import local_hour_s
from radard.dashboard.daily import METRICS
from radard.dashboard.feed import feed
from radard.dashboard.guard import SESSION_COOKIE, Access, Guard
from radard.dashboard.history import RoomHistory
from radard.dashboard.logins import TooManyAttempts
from radard.dashboard.monitor import Monitor
from radard.dashboard.pilot import pilot_report
from radard.dashboard.ward import Refused
from radard.mqtt.messages import MAX_NOTE_CHARS, Outcome

MAX_BODY_BYTES = 8 * 1024
COOKIE_LIFE_S = 400 * 24 * 3600  # the most that browsers allow; the session itself ends sooner
FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2999, 12, 31)
Parsed = TypeVar("Parsed", bound=BaseModel)


class Login(BaseModel):
    name: str
    password: str


class Answer(BaseModel):
    site: str
    incident: str
    command: Literal["acknowledge", "resolve"]
    outcome: Optional[Outcome] = None
    note: Optional[str] = Field(None, max_length=MAX_NOTE_CHARS)
    findings: Optional[int] = Field(None, ge=0)


class Pause(BaseModel):
    site: str
    command: Literal["maintenance"]
    minutes: float = Field(ge=0, le=MAX_MAINTENANCE_S / 60)


class MissedFall(BaseModel):
    site: str
    command: Literal["missed_fall"]
    at: datetime  # without an offset, in the home's time
    note: Optional[str] = Field(None, max_length=MAX_NOTE_CHARS)


class Command(RootModel):
    root: Union[Answer, Pause, MissedFall] = Field(discriminator="command")


class Erasure(BaseModel):
    site: str
    remove_room: bool = False


class NewUsual(BaseModel):
    site: str
    metric: str


class RoomQuery(BaseModel):
    site: str
    days: int = Field(30, ge=1, le=3660)


class IncidentQuery(BaseModel):
    site: str
    incident: str


class PilotQuery(BaseModel):
    site: Optional[str] = None  # every room
    first_day: date = Field(FIRST_DAY, ge=FIRST_DAY, le=LAST_DAY)
    last_day: date = Field(LAST_DAY, ge=FIRST_DAY, le=LAST_DAY)


class ExportQuery(PilotQuery):
    table: Literal["days", "incidents", "episodes", "actions", "pilot"] = "days"


class Api:
    """A site goes in the query or the body, never in the path, where `..` would mean something else."""

    def __init__(self, monitor: Monitor, access: Access) -> None:
        self._monitor = monitor
        self._ward = monitor.ward
        self._access = access

    def session(self, request: Request) -> Response:
        return JSONResponse(
            {
                "carer": request.state.carer if self._access.login_needed() else None,
                "timezone": self._monitor.zone.key,
                "history_days": self._monitor.config.history_days,
            }
        )

    async def log_in(self, request: Request) -> Response:
        login = await _body(request, Login)
        address = request.client.host if request.client else ""
        try:
            token = await run_in_threadpool(self._access.logins.log_in, login.name, login.password, address)
        except TooManyAttempts:
            raise HTTPException(429, "Too many attempts. Wait a minute.") from None
        if token is None:
            raise HTTPException(401, "Wrong name or password.")
        response = JSONResponse({})
        secure = request.scope["scheme"] == "https"
        response.set_cookie(
            SESSION_COOKIE, token, max_age=COOKIE_LIFE_S, secure=secure, httponly=True, samesite="strict"
        )
        return response

    def log_out(self, request: Request) -> Response:
        self._access.logins.log_out(request.cookies.get(SESSION_COOKIE, ""))
        response = JSONResponse({})
        response.delete_cookie(SESSION_COOKIE)
        return response

    def rooms(self, _request: Request) -> Response:
        return JSONResponse(self._ward.rooms())

    def room(self, request: Request) -> Response:
        return JSONResponse(self._ward.close_up(_query(request, RoomQuery).site))

    def history(self, request: Request) -> Response:
        query = _query(request, RoomQuery)
        model_id = self._ward.model_id(query.site)
        with self._history(query.site) as history:
            return JSONResponse(history.page(query.days, self._monitor.routines.learnt(query.site), model_id))

    def report(self, request: Request) -> Response:
        query = _query(request, IncidentQuery)
        return JSONResponse(self._ward.report(query.site, query.incident))

    def devices(self, _request: Request) -> Response:
        devices = self._ward.devices()
        with self._monitor.database.transaction() as connection:
            for device in devices:
                device.update(self._history_on(connection, device["site"]).alarm_counts())
        return JSONResponse(devices)

    def pilot(self, request: Request) -> Response:
        return JSONResponse(self._pilot_report(_query(request, PilotQuery)))

    def export(self, request: Request) -> Response:
        query = _query(request, ExportQuery)
        if query.table == "pilot":
            pieces = iter([export.pilot_csv(self._pilot_report(query), self._monitor.zone)])
        elif query.model_fields_set & {"first_day", "last_day"}:
            raise HTTPException(400, "first_day and last_day go with table=pilot")
        else:
            pieces = export.to_csv(
                self._histories(query.site), query.table, self._monitor.config.history_days
            )
        name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', query.site or 'all-rooms')}-{query.table}.csv"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        first = next(pieces)  # now, while an unknown room or a bad disk can still set the status
        return StreamingResponse(chain([first], pieces), media_type="text/csv", headers=headers)

    async def command(self, request: Request) -> Response:
        asked, carer = (await _body(request, Command)).root, request.state.carer
        if isinstance(asked, MissedFall):
            at_s = asked.at.replace(tzinfo=asked.at.tzinfo or self._monitor.zone).timestamp()
            report = partial(self._ward.report_missed_fall, asked.site, at_s, asked.note or None, carer)
            return JSONResponse({"incident": await run_in_threadpool(report)}, 202)
        if isinstance(asked, Pause):
            await run_in_threadpool(self._ward.pause, asked.site, asked.minutes, carer)
        else:
            found = (asked.outcome, asked.note, asked.findings) if asked.command == "resolve" else ()
            press = incident.Request(asked.command, carer)
            await run_in_threadpool(self._ward.answer, asked.site, asked.incident, press, *found)
        return JSONResponse({}, 202)

    async def erase(self, request: Request) -> Response:
        asked = await _body(request, Erasure)
        is_left = await run_in_threadpool(
            self._ward.erase, asked.site, request.state.carer, asked.remove_room
        )
        await run_in_threadpool(self._monitor.routines.forget, asked.site)
        return JSONResponse({"left_on_broker": is_left})

    async def new_usual(self, request: Request) -> Response:
        asked, metrics = await _body(request, NewUsual), {metric.key: metric for metric in METRICS}
        if asked.metric not in metrics:
            raise HTTPException(400, f"metric: must be one of {', '.join(metrics)}")
        accept = self._monitor.routines.accept
        await run_in_threadpool(accept, asked.site, metrics[asked.metric], request.state.carer)
        return JSONResponse({})

    def _pilot_report(self, query: PilotQuery) -> dict[str, Any]:
        if query.first_day > query.last_day:
            raise HTTPException(400, "The first day lies after the last.")
        zone = self._monitor.zone
        period = local_hour_s(query.first_day, 0, zone), local_hour_s(query.last_day, 24, zone)
        return pilot_report(self._histories(query.site), period)

    def _histories(self, only_site: str | None) -> Iterator[tuple[str, RoomHistory]]:
        """Each with its room's display name."""
        for site in sorted(self._ward.sites()) if only_site is None else [only_site]:
            with self._history(site) as history:
                yield self._monitor.config.names.get(site, site), history

    @contextmanager
    def _history(self, site: str) -> Iterator[RoomHistory]:
        self._ward.bring_history_up_to_date(site)
        with self._monitor.database.transaction() as connection:
            yield self._history_on(connection, site)

    def _history_on(self, connection: sqlite3.Connection, site: str) -> RoomHistory:
        return RoomHistory(
            connection, site, self._monitor.zone, time.time(), self._monitor.config.history_days
        )


def build_app(monitor: Monitor, access: Access) -> Starlette:
    api = Api(monitor, access)
    routes = [
        Route("/api/session", api.session),
        Route("/api/login", api.log_in, methods=["POST"]),
        Route("/api/logout", api.log_out, methods=["POST"]),
        Route("/api/rooms", api.rooms),
        Route("/api/room", api.room),
        Route("/api/history", api.history),
        Route("/api/incident", api.report),
        Route("/api/devices", api.devices),
        Route("/api/pilot", api.pilot),
        Route("/api/export", api.export),
        Route("/api/command", api.command, methods=["POST"]),
        Route("/api/erase", api.erase, methods=["POST"]),
        Route("/api/usual", api.new_usual, methods=["POST"]),
        WebSocketRoute("/api/feed", partial(feed, monitor=monitor, access=access)),
        Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
    ]
    handlers = dict.fromkeys((HTTPException, Refused, ValidationError, sqlite3.Error), _explain)
    return Starlette(routes=routes, middleware=[Middleware(Guard, access)], exception_handlers=handlers)


def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, sqlite3.Error):
        return JSONResponse({"error": f"The dashboard’s records cannot be used ({error})."}, 503)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": ": ".join([*map(str, first["loc"]), first["msg"]])}, 400)
    return JSONResponse({"error": str(error), **getattr(error, "details", {})}, getattr(error, "status", 409))


def _query(request: Request, model: type[Parsed]) -> Parsed:
    return model.model_validate(dict(request.query_params))


async def _body(request: Request, model: type[Parsed]) -> Parsed:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request has at most {MAX_BODY_BYTES} bytes.")
    return model.model_validate_json(body)
