"""The half of the dashboard that needs no browser: it listens, stores, notices silence and escalates."""

from __future__ import annotations

import fcntl
import logging
import threading
import time

from radard.config import Config
from radard.dashboard.clock import home_zone, read_clocks
from radard.dashboard.database import Database
from radard.dashboard.escalation import Escalation
from radard.dashboard.subscriber import Subscriber
from radard.dashboard.ward import Ward
from radard.errors import InputError

log = logging.getLogger(__name__)

TICK_S = 0.5
STALLED_AFTER_S = 15


class Monitor:
    def __init__(self, config: Config, database: Database) -> None:
        self.config = config.dashboard
        self.database = database
        self.zone = home_zone(self.config.timezone)
        self.escalation = Escalation(self.config, self.zone)
        self.ward = Ward(self.config, database)
        self.subscriber = Subscriber(config.mqtt, database.client_id, self.ward)
        self._stopping = threading.Event()
        self._ticker = threading.Thread(target=self._tick_until_stopped, name="ticker", daemon=True)
        self._ticked_s = time.monotonic()

    def __enter__(self) -> Monitor:
        # Two would take turns at throwing each other off the broker, and each miss alarms.
        self._lock_file = (self.database.folder / "lock").open("w")
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock_file.close()
            raise InputError(f"another dashboard is using {self.database.folder}") from None
        self.subscriber.start()
        self.escalation.start()
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._ticker.join()
        self.escalation.stop()
        self.subscriber.stop()
        self.ward.close()
        self._lock_file.close()

    def is_ticking(self) -> bool:
        return time.monotonic() - self._ticked_s < STALLED_AFTER_S

    def _tick_until_stopped(self) -> None:
        while not self._stopping.wait(TICK_S):
            try:
                self.ward.tick()
                self.escalation.review(self.ward.unanswered(), read_clocks())
                self._ticked_s = time.monotonic()
            except Exception:
                log.exception("the check of the rooms failed")
