"""The child's side of reader_process.py. It imports little, since it counts towards the daemon's memory."""

from __future__ import annotations

import os
import pickle
import queue
import socket
import sys
import threading
import time
from contextlib import closing, suppress

from radard.sensor.source import SourceUnavailable

READ_ON = b"r"
GOODBYE_S = 0.4
BACKLOG_FRAMES = 100  # so that a busy parent never holds the reader up
REAL_TIME_PRIORITY = 10  # above every ordinary process, below the kernel's interrupt threads


def main() -> None:
    parent = socket.socket(fileno=sys.stdin.fileno())
    with parent.makefile("rb") as orders:
        make_reader, is_urgent = pickle.load(orders)
    reader = make_reader()
    # Before any thread starts: one of lower priority could be interrupted while it holds the GIL.
    priority = _raise_priority() if is_urgent else "at normal priority"
    replies: queue.Queue[object] = queue.Queue(BACKLOG_FRAMES)
    asked, hung_up = threading.Semaphore(0), threading.Event()
    threading.Thread(target=_send, args=(parent, replies), daemon=True).start()
    threading.Thread(target=_listen, args=(parent, asked, hung_up), daemon=True).start()
    replies.put(priority)
    with closing(reader):
        while not hung_up.is_set():
            asked.acquire()
            try:
                while not hung_up.is_set():
                    replies.put(reader.read())
            except SourceUnavailable as error:
                replies.put(error)


def _raise_priority() -> str:
    """Real time is refused in a cgroup without a budget for it, whatever the limits say."""
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(REAL_TIME_PRIORITY))
        return "at real-time priority"
    with suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, 0, -20)
        return "at nice -20"
    return "at normal priority, so it may lose frames"


def _send(parent: socket.socket, replies: queue.Queue[object]) -> None:
    while True:
        reply = replies.get()
        with suppress(OSError):  # _listen deals with a parent that is gone
            parent.sendall(pickle.dumps(reply))


def _listen(parent: socket.socket, asked: threading.Semaphore, hung_up: threading.Event) -> None:
    """A stuck reader must not outlive its parent, since it holds the sensor."""
    with suppress(OSError):
        while parent.recv(1):
            asked.release()
    hung_up.set()
    asked.release()
    time.sleep(GOODBYE_S)
    os._exit(1)
