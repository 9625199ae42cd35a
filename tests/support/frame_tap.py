"""The daemon's half of the frame tap, without the rest of the daemon."""

import itertools
import threading
from contextlib import contextmanager
from types import SimpleNamespace

from radard.sensor.source import Frame
from radard.service.frame_tap.server import FrameTap
from tests.support.recordings import SMALL, noise

TAPPED_COUNTS = noise(50)


@contextmanager
def tapping(state_dir, period_s=0.002):
    """A FrameTap that is offered TAPPED_COUNTS round and round, or nothing if `period_s` is None."""
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    tap, stopping = (
        FrameTap(state_dir, SimpleNamespace(profile=SMALL, board_id="board-1")),
        threading.Event(),
    )

    def offer():
        for index in itertools.count(1000):
            if stopping.wait(period_s):
                return
            tap.offer(Frame(0.05 * index, TAPPED_COUNTS[index % len(TAPPED_COUNTS)]))

    thread = threading.Thread(target=offer)
    tap.start()
    thread.start()
    try:
        yield tap
    finally:
        stopping.set()
        thread.join()
        tap.close()
