"""An alert engine whose perception does exactly what the test says."""

import itertools
import json

from radard.alerts.engine import AlertEngine
from radard.config.alerts import AlertsConfig
from radard.decisions.falls import Change
from radard.decisions.watch import RoomWatch

STEP_S = 0.5


class ToldFalls:
    """Stands in for the watch of a running daemon."""

    def __init__(self):
        self._changes = []

    def install(self, monkeypatch):
        monkeypatch.setattr(RoomWatch, "on_tick", lambda *_: self._take())
        return self

    def fall(self):
        self._changes.append(Change(1, True, {"witness": "network"}))

    def get_up(self):
        self._changes.append(Change(1, False, {"witness": "network"}))

    def _take(self):
        return [self._changes.pop(0)] if self._changes else []


class Room:
    """`alarms` collects (seconds since the test began, alarm) across restarts."""

    def __init__(self):
        self.elapsed_s = 0.0
        self.date_s = 1e9
        self.alarms, self.released = [], []
        self._ids = map(str, itertools.count(1))
        self._start()

    def _start(self):
        self.now_s = 0.0
        self.engine = AlertEngine(
            AlertsConfig(), self._ids.__next__, lambda _: self.date_s + self.elapsed_s, self.released.append
        )
        self._changes = []

    def restart(self, off_s=0.0):
        saved = json.loads(json.dumps(self.engine.snapshot(self.now_s)))
        self.date_s += off_s
        self._start()
        self.engine.restore(saved, self.now_s)

    def wait(self, duration_s=STEP_S, present=False, moving=False, frames=True, step_s=STEP_S):
        """Returns the types of the alarms raised meanwhile."""
        before = len(self.alarms)
        for _ in range(round(duration_s / step_s)):
            self.now_s += step_s
            self.elapsed_s += step_s
            self.engine.on_tick(self.now_s)
            while self._changes:
                self.engine.on_change(self._changes.pop(0), self.now_s)
            if frames:
                self.engine.on_room(present, moving, step_s, {}, self.now_s)
            self.alarms += [(self.elapsed_s, alarm) for alarm in self.engine.take_alarms()]
        return [alarm.type for _, alarm in self.alarms[before:]]

    def fall(self, body=1):
        """Returns the incident's id."""
        self._changes.append(Change(body, True, {"witness": "network"}))
        self.wait()
        return [alarm.incident for _, alarm in self.alarms if alarm.type == "LYD"][-1]

    def get_up(self, body=1):
        self._changes.append(Change(body, False, {"witness": "network"}))

    def listed(self):
        return [(each.type, each.active, each.acknowledged) for each in self.engine.incidents]

    def times_s(self, kind):
        return [at_s for at_s, alarm in self.alarms if alarm.type == kind]
