"""The chain of a real room and the ward, with short ways to say what people do in it."""

import json

from tests.support.chain import SITE, Chain


class Linked(Chain):
    def falls_down(self):
        """Gives the incident's id."""
        before = set(self.falls)
        self.fall()
        (self.incident,) = self.falls - before
        return self.incident

    def stays_still(self):
        self._room.alerts.on_room(True, False, 600, {}, self.now.monotonic_s)
        self._turn()
        self.incident = self._room.alerts.incidents[-1].id

    def pulls_the_cord(self):
        self._turn(self._room.on_cord(True, self.now.monotonic_s))
        self.incident = self._room.alerts.incidents[-1].id

    def goes_into_shadow(self, duration_s):
        self._room.alerts.on_shadow(self.now.unix_s + duration_s, self.now.monotonic_s)
        self._turn()

    def presses(self, command, carer="Ann", **found):
        self.press(command, self.incident, carer=carer, **found)
        self._obey()

    def pauses(self, minutes):
        self.ward.pause(SITE, minutes, "Ann")
        self._obey()

    def sends(self, command, by, **fields):
        """Over MQTT, past the dashboard."""
        about = {} if command == "maintenance" else {"incident": self.incident}
        self.sent.append({"command": command, "by": by, **about, **fields})
        self._obey()

    def passes(self, seconds):
        for _ in range(seconds // 5):
            self._pass(5)

    def sounds(self):
        return [each.type for each in self.unanswered() if not each.local]

    def written(self):
        return self.report(self.incident)

    def said(self):
        return [
            tuple(each[key] for key in ("action", "by", "outcome", "note"))
            for each in self.written()["actions"]
        ]

    def retained_closures(self):
        return json.loads(self._retained["state"])["closures"]
