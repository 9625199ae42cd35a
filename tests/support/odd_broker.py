"""Just enough of an MQTT 5 broker, on loopback, to answer as other brokers may."""

import socketserver
import threading
from contextlib import contextmanager, suppress

from radard.config.mqtt import MqttConfig

CONNECT, PUBLISH = 1, 3


def _packets(stream):
    while first := stream.read(1):
        length, shift = 0, 0
        while (byte := stream.read(1)[0]) & 0x80:
            length, shift = length | (byte & 0x7F) << shift, shift + 7
        yield first[0], stream.read(length | byte << shift)


@contextmanager
def odd_broker(answer, properties=b""):
    """Yields its config. `answer(topic, packet_id)` gives the bytes to send for a QoS 1 PUBLISH."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError, IndexError):
                for first, body in _packets(self.rfile):
                    if first >> 4 == CONNECT:
                        self.wfile.write(
                            bytes([0x20, 3 + len(properties), 0, 0, len(properties)]) + properties
                        )
                    elif first >> 4 == PUBLISH and first & 0x06:
                        end = 2 + int.from_bytes(body[:2], "big")
                        self.wfile.write(answer(body[2:end].decode(), body[end : end + 2]))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.block_on_close = True, False
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield MqttConfig(host="127.0.0.1", port=server.server_address[1])
        finally:
            server.shutdown()


def puback(packet_id, reason=0):
    return b"\x40\x03" + packet_id + bytes([reason])


def disconnect(reason):
    return bytes([0xE0, 1, reason])
