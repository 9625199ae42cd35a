"""A loopback TCP relay that can go silent, as a line does when a router drops it without a word."""

import selectors
import socket
import threading
from contextlib import suppress


class Proxy:
    """While `silent`, new connections get no answer, and those that were open never speak again."""

    def __init__(self, target_port):
        self.silent = False
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._peers = {}
        self._closing = False
        self._thread = threading.Thread(target=self._relay, daemon=True)

    def _relay(self):
        while not self._closing:
            ready = self._selector.select(0.1)
            if self.silent:
                self._peers.clear()
            for key, _ in ready:
                if key.fileobj is self._listener:
                    self._accept()
                elif key.fileobj.fileno() >= 0:
                    self._forward(key.fileobj)

    def _accept(self):
        client, _ = self._listener.accept()
        self._selector.register(client, selectors.EVENT_READ)
        if self.silent:
            return
        try:
            server = socket.create_connection(self._target)
        except OSError:
            self._drop(client)
            return
        self._selector.register(server, selectors.EVENT_READ)
        self._peers.update({client: server, server: client})

    def _forward(self, end):
        with suppress(OSError):
            if data := end.recv(65536):
                if end in self._peers:
                    self._peers[end].sendall(data)
                return
        self._drop(end)

    def _drop(self, end):
        for each in filter(None, (end, self._peers.get(end))):
            self._peers.pop(each, None)
            self._selector.unregister(each)
            each.close()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing = True
        self._thread.join()
        for key in list(self._selector.get_map().values()):
            key.fileobj.close()
        self._selector.close()
