"""The half of the dashboard that needs no browser: it listens, stores, notices silence and escalates."""

from __future__ import annotations

import logging
import threading
import time
from typing import Any

from radard.config import Config
from radard.dashboard.answers import stored_key
from radard.dashboard.clock import home_zone, read_clocks
from radard.dashboard.database import Database
from radard.dashboard.escalation import Escalation
from radard.dashboard.routine_watch import RoutineWatch
from radard.dashboard.subscriber import Subscriber
from radard.dashboard.ward import Ward
from radard.service.systemd import Notifier

log = logging.getLogger(__name__)

TICK_S = 0.5
STALLED_AFTER_S = 15


class Monitor:
    def __init__(self, config: Config, database: Database) -> None:
        self.config = config.dashboard
        self.database = database
        self.zone = home_zone(self.config.timezone)
        self.attended_screens: set[object] = set()  # that can be seen and heard
        self.ward = Ward(self.config, database, self._send_command)
        self.escalation = Escalation(self.config, self.zone, self.ward, stored_key(database.folder))
        self.routines = RoutineWatch(self.config, database, self.ward, self.zone)
        self.subscriber = Subscriber(config.mqtt, database.client_id, self.ward)
        self._notifier = Notifier()
        self._stopping = threading.Event()
        self._ticker = threading.Thread(target=self._tick_until_stopped, name="ticker", daemon=True)
        self._ticked_s = time.monotonic()

    def __enter__(self) -> Monitor:
        self.subscriber.start()
        self.escalation.start(self._would_page)
        self._ticker.start()
        self._notifier.notify("READY=1")
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._ticker.join()
        self.escalation.stop()
        self.subscriber.stop()
        self.ward.close()

    def is_ticking(self) -> bool:
        return time.monotonic() - self._ticked_s < STALLED_AFTER_S

    def _would_page(self) -> bool:
        return self.is_ticking() and self.subscriber.is_connected and not self.escalation.is_stuck

    def _send_command(self, site: str, command: dict[str, Any]) -> bool:
        return self.subscriber.send_command(site, command)

    def _tick_until_stopped(self) -> None:
        while not self._stopping.wait(TICK_S):
            is_well = True
            for duty in (self.subscriber.supervise, self.ward.tick, self._escalate, self.routines.tick):
                try:
                    duty()
                except Exception:  # a fault in one must not stop the paging
                    log.exception("the check of the rooms failed")
                    is_well = False
            if is_well:
                self._ticked_s = time.monotonic()
                self._notifier.notify("WATCHDOG=1")

    def _escalate(self) -> None:
        self.escalation.review(read_clocks(), bool(self.attended_screens))
