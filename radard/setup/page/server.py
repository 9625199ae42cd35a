"""Puts the page on one address of the local network, under a certificate that lives as long as it does."""

from __future__ import annotations

import hashlib
import ipaddress
import os
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple

import uvicorn

from radard.common.errors import InputError
from radard.setup.page.session import Session
from radard.setup.page.web import HEADERS, build_app

MAX_CONNECTIONS = 64
_NEW_CERTIFICATE = "openssl req -x509 -nodes -days 30 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"


class Served(NamedTuple):
    link: str
    fingerprint: str  # SHA-256 of the certificate, as a browser shows it


def local_addresses() -> list[str]:
    """This device's private IPv4 addresses, the built-in interfaces' first."""
    listed = subprocess.run(["hostname", "-I"], capture_output=True, text=True).stdout.split()
    return [each for each in listed if ":" not in each and ipaddress.ip_address(each).is_private]


@contextmanager
def serving(session: Session, host: str, port: int) -> Iterator[Served]:
    with _listen(host, port) as listener:
        server, fingerprint = _web_server(session)
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            address, port = listener.getsockname()[:2]
            address = f"[{address}]" if ":" in address else address
            # A fragment is never sent, so a chat's preview of the link does not spend it.
            yield Served(f"https://{address}:{port}/#{session.visitor.link_token}", fingerprint)
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        address = None
    if address is None or address.is_unspecified:
        raise InputError("--host must be one IP address of this device, as `hostname -I` lists them")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}") from None


def _web_server(session: Session) -> tuple[uvicorn.Server, str]:
    with tempfile.TemporaryDirectory() as folder:
        certificate, key = Path(folder, "certificate.pem"), Path(folder, "key.pem")
        names = ["-subj", "/CN=radard set-up", "-out", str(certificate), "-keyout", str(key)]
        made = subprocess.run([*_NEW_CERTIFICATE.split(), *names], capture_output=True, text=True)
        if made.returncode:
            raise InputError(f"openssl made no certificate: {made.stderr}")
        config = uvicorn.Config(
            build_app(session),
            ssl_certfile=certificate,
            ssl_keyfile=key,
            headers=HEADERS,
            limit_concurrency=MAX_CONNECTIONS,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            log_level="error",
            timeout_graceful_shutdown=1,
        )
        config.load()
        digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate.read_text())).digest()
    return uvicorn.Server(config), digest.hex(" ").upper()
