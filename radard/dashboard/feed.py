"""The WebSocket that keeps a page up to date: every room at first, then those that change."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from radard.dashboard.clock import stamp
from radard.dashboard.guard import Access
from radard.dashboard.monitor import Monitor

HEARTBEAT_S = 2  # the page takes a longer silence for a lost connection
UNATTENDED = '{"attended":false}'  # from a page that is hidden, or cannot sound
GATHER_S = 0.05  # changes that come in a burst go out together


async def feed(socket: WebSocket, monitor: Monitor, access: Access) -> None:
    await socket.accept()
    changed = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
    monitor.ward.add_listener(wake)
    sender = asyncio.ensure_future(_send_changes(socket, monitor, access, changed))
    screen = object()
    monitor.attended_screens.add(screen)
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            if message.get("text") == UNATTENDED:
                monitor.attended_screens.discard(screen)
            else:
                monitor.attended_screens.add(screen)
    finally:
        monitor.attended_screens.discard(screen)
        monitor.ward.remove_listener(wake)
        sender.cancel()


async def _send_changes(socket: WebSocket, monitor: Monitor, access: Access, changed: asyncio.Event) -> None:
    revision, check_login_at_s = -1, 0.0
    with suppress(WebSocketDisconnect):
        while monitor.is_ticking():  # without the ticker, a silent room would look calm
            if time.monotonic() >= check_login_at_s:
                check_login_at_s = time.monotonic() + HEARTBEAT_S
                if await run_in_threadpool(access.carer, socket) is None:
                    break
            changed.clear()
            changes = await run_in_threadpool(monitor.ward.changes, revision)
            revision = changes.pop("revision")
            status = {"now": stamp(time.time()), "notify": monitor.escalation.status()}
            await socket.send_json({**changes, **status})
            await asyncio.sleep(GATHER_S)
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(changed.wait(), HEARTBEAT_S)
        await socket.close()
