"""Puts the dashboard on a port, and refuses to do so unsafely."""

from __future__ import annotations

import fcntl
import ipaddress
import os
import socket
import ssl
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

import uvicorn

from radard.common.atomic import make_folder
from radard.common.errors import InputError
from radard.config import Config
from radard.config.dashboard import DashboardConfig
from radard.dashboard.database import Database
from radard.dashboard.guard import Access
from radard.dashboard.logins import Logins
from radard.dashboard.monitor import Monitor
from radard.dashboard.web import build_app


@contextmanager
def serving(config: Config) -> Iterator[str]:
    """Runs the dashboard in threads of its own, and gives its address."""
    family, address = _resolve(config.dashboard)
    with _alone(config.state_dir / "dashboard"), _serving(config, family, address) as page_address:
        yield page_address


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Two would take turns at throwing each other off the broker, and each miss alarms."""
    with ExitStack() as stack:
        try:
            make_folder(folder)
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another dashboard is using {folder}") from None
        except OSError:
            pass  # it then runs from memory, under a client id of its own
        yield


@contextmanager
def _serving(config: Config, family: socket.AddressFamily, address: tuple) -> Iterator[str]:
    settings, database = config.dashboard, Database(config.state_dir)
    access = Access(Logins(database), on_loopback=ipaddress.ip_address(address[0]).is_loopback)
    _require_protection(settings, access)
    monitor = Monitor(config, database)
    server = _web_server(settings, monitor, access)
    with _listen(settings, family, address) as listener, monitor:
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            host = f"[{settings.host}]" if ":" in settings.host else settings.host
            if access.on_loopback and host != "localhost":
                host = f"[{address[0]}]" if family == socket.AF_INET6 else address[0]
            yield f"{'https' if settings.tls else 'http'}://{host}:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def _resolve(settings: DashboardConfig) -> tuple[socket.AddressFamily, tuple]:
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"dashboard.host: {settings.host} is not an address of this machine") from error
    family, *_, address = min(found)  # IPv4 first
    return family, address


def _require_protection(settings: DashboardConfig, access: Access) -> None:
    if access.on_loopback:
        return
    missing = []
    if settings.tls is None:
        missing.append("TLS (set dashboard.tls.cert_file and key_file)")
    if not access.logins.are_required():
        missing.append("a login (run radard dashboard --config FILE --add-carer NAME)")
    if missing:
        raise InputError(f"{settings.host} is not loopback, so the dashboard needs {' and '.join(missing)}")


def _web_server(settings: DashboardConfig, monitor: Monitor, access: Access) -> uvicorn.Server:
    tls = settings.tls
    config = uvicorn.Config(
        build_app(monitor, access),
        ssl_certfile=tls.cert_file if tls else None,
        ssl_keyfile=tls.key_file if tls else None,
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="warning",
        ws_max_size=1024,
        timeout_graceful_shutdown=2,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise InputError(f"dashboard.tls: cert_file and key_file must be a PEM pair ({error})") from error
    return uvicorn.Server(config)


def _listen(settings: DashboardConfig, family: socket.AddressFamily, address: tuple) -> socket.socket:
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {settings.host} port {settings.port} ({os.strerror(error.errno or 0)}): "
            "choose another with --port"
        ) from error
