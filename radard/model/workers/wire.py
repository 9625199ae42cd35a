"""What passes between the daemon and a worker: a line of JSON, then that many bytes.

JetPack 4 runs this on Python 3.6, with no third-party package.
"""

import contextlib
import json
import socket
import sys
from typing import Any, Callable, Dict, Tuple

Fields = Dict[str, Any]
Reply = Tuple[Fields, bytes]


class Wire:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._reader = connection.makefile("rb")

    def send(self, fields: Fields, payload: bytes = b"") -> None:
        header = json.dumps(dict(fields, size=len(payload))).encode() + b"\n"
        self._connection.sendall(header + payload)

    def receive(self) -> Reply:
        header = self._reader.readline()
        if not header.endswith(b"\n"):
            raise EOFError
        fields = json.loads(header)
        size = fields.pop("size")
        payload = self._reader.read(size)
        if len(payload) < size:
            raise EOFError
        return fields, payload

    def close(self) -> None:
        self._reader.close()
        self._connection.close()


def serve(handler: Callable[[], Any]) -> None:
    """Answers each request with the handler's method of that name, until the daemon hangs up.

    The socket is standard input, which leaves standard output to NVIDIA's libraries.
    """
    _volunteer_for_the_oom_killer()
    wire = Wire(socket.fromfd(sys.stdin.fileno(), socket.AF_UNIX, socket.SOCK_STREAM))
    service = None
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            fields, payload = wire.receive()
            try:
                service = service or handler()
                reply = getattr(service, fields.pop("op"))(payload, **fields)
            except Exception as error:
                reply = {"error": str(error) or repr(error)}, b""
            wire.send(*reply)


def _volunteer_for_the_oom_killer() -> None:
    """An engine build may take a gigabyte, and the daemon can do without this process."""
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
