"""An alert engine whose perception does exactly what the test says."""

import itertools
import json
from types import SimpleNamespace

from radard.alerts.engine import AlertEngine
from radard.alerts.falls import Down, Up
from radard.config.alerts import AlertsConfig

STEP_S = 0.5


class ToldFalls:
    """Stands in for FallWatch."""

    descending = False

    def __init__(self):
        self.bodies = set()
        self.events = []

    @property
    def down(self):
        return bool(self.bodies)

    def fall(self, body=1, descent_seen=True):
        self.events.append(Down(body, {"witness": "track", "descent_seen": descent_seen}))

    def get_up(self, body=1):
        self.events.append(Up(body, {"witness": "track"}))

    def on_tick(self, _now_s):
        events, self.events = self.events, []
        for event in events:
            (self.bodies.add if isinstance(event, Down) else self.bodies.discard)(event.body)
        return events

    def on_track(self, _track, _now_s):
        return []

    on_prediction = on_track

    def forget(self):
        self.bodies.clear()

    def snapshot(self, _now_s):
        return {"bodies": sorted(self.bodies)}

    def restore(self, saved, _now_s):
        self.bodies = set(saved["bodies"])


class ToldPresence:
    present = moving = False

    def on_track(self, track, _now_s, somebody_down):
        self.present, self.moving = track.present or somebody_down, track.moving

    def snapshot(self, _now_s):
        return {"present": self.present}

    def restore(self, saved, _now_s):
        self.present = saved["present"]


class Room:
    """`alarms` collects (seconds since the test began, alarm) across restarts."""

    def __init__(self):
        self.elapsed_s = 0.0
        self.date_s = 1e9
        self.alarms = []
        self._ids = map(str, itertools.count(1))
        self._start()

    def _start(self):
        self.now_s = 0.0
        self.engine = AlertEngine(AlertsConfig(), self._ids.__next__, lambda _: self.date_s + self.elapsed_s)
        self.falls = self.engine.falls = ToldFalls()
        self.engine.presence = ToldPresence()

    def restart(self, off_s=0.0):
        saved = json.loads(json.dumps(self.engine.snapshot(self.now_s)))
        self.date_s += off_s
        self._start()
        self.engine.restore(saved, self.now_s)

    def wait(self, duration_s=STEP_S, present=False, moving=False, frames=True, step_s=STEP_S):
        """Returns the types of the alarms raised meanwhile."""
        before = len(self.alarms)
        track = SimpleNamespace(present=present, moving=moving, range_m=1.0, height_m=0.8)
        for _ in range(round(duration_s / step_s)):
            self.now_s += step_s
            self.elapsed_s += step_s
            self.engine.on_tick(self.now_s)
            if frames:
                self.engine.on_track(track, self.now_s)
            self.alarms += [(self.elapsed_s, alarm) for alarm in self.engine.take_alarms()]
        return [alarm.type for _, alarm in self.alarms[before:]]

    def fall(self, body=1):
        """Returns the incident's id."""
        self.falls.fall(body)
        self.wait()
        return [alarm.incident for _, alarm in self.alarms if alarm.type == "LYD"][-1]

    def listed(self):
        return [(each.type, each.active, each.acknowledged) for each in self.engine.incidents]

    def times_s(self, kind):
        return [at_s for at_s, alarm in self.alarms if alarm.type == kind]
