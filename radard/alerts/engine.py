"""Events and the time in, alarms and incidents out. It reads no clock and keeps no thread."""

from __future__ import annotations

import math
from typing import Any, Callable, Iterable

from radard.alerts.closures import MAX_MISSED_FALLS_A_DAY, Closure, Closures
from radard.alerts.incidents import ASK_AGAIN_S, SHADOWED, Alarm, Incident, worth_listing
from radard.alerts.maintenance import MAX_MAINTENANCE_S, Maintenance
from radard.config.alerts import AlertsConfig
from radard.decisions.falls import NO_BODY, Change

FLAPPING_S = 300.0  # a fault that returns this soon is the same incident
SAME_DATE_S = 2.0
FAULTS = ("SENSOR_FAULT", "MOUNTING")


class AlertEngine:
    """After any event, `take_alarms` gives what it raised, and `revision` has risen if `state` changed."""

    def __init__(
        self,
        config: AlertsConfig,
        new_id: Callable[[], str],
        unix_time: Callable[[float], float],
        release: Callable[[int | None], None],
    ) -> None:
        """`release` is told of each body whose fall a carer has resolved, or of NO_BODY after a stay."""
        self._release = release
        self.incidents: list[Incident] = []
        self.closures = Closures()
        self.revision = 0
        self.faults: dict[str, str] = {}  # the reason for each SENSOR_FAULT or MOUNTING that holds now
        self.shadow_until_unix_s: float | None = None
        self._config = config
        self._new_id = new_id
        self._unix_time = unix_time
        self._alarms: list[Alarm] = []
        self._commanded: Maintenance | None = None
        self._staging: Maintenance | None = None
        self._still_s = 0.0
        self._stayed_s = 0.0
        self._recheck_s: dict[str, float] = {}  # by type: a resolved one may be raised again from then
        self._recovered: dict[str, tuple[Incident, float]] = {}
        self._restored_ids: set[str] = set()
        self._reasons_held_s: dict[str, float] = {}
        self._now_s = 0.0

    @property
    def maintenance(self) -> Maintenance | None:
        return self._commanded or self._staging

    def take_alarms(self) -> list[Alarm]:
        alarms, self._alarms = self._alarms, []
        return alarms

    def on_room(
        self, present: bool, moving: bool, step_s: float, where: dict[str, Any], now_s: float
    ) -> None:
        """`step_s` is the time that counts: none while unwatched, or in bed."""
        self._still_s = self._still_s + step_s if present and not moving else 0.0
        self._stayed_s = self._stayed_s + step_s if present else 0.0
        if moving:
            self._end_all("NO_MOVEMENT")
        elif self._still_s >= self._config.no_movement_s:
            self._open_once("NO_MOVEMENT", {**where, **_duration(self._still_s)}, now_s)
        if not present:
            self._end_all("LONG_STAY")
        elif self._stayed_s >= self._config.long_stay_s:
            self._open_once("LONG_STAY", {**where, **_duration(self._stayed_s)}, now_s)

    def on_change(self, change: Change, now_s: float) -> None:
        if change.is_down:
            self._open("LYD", change.evidence, now_s).body = change.body
            return
        for incident in self._active("LYD"):
            if incident.body in (change.body, None):
                self._alarm("GTU", incident, {**change.evidence, **_duration(now_s - incident.opened_s)})
                self._end(incident)

    def on_tick(self, now_s: float) -> None:
        self._now_s = now_s
        if self.closures.expire_oldest(now_s):
            self._changed()
        self._expire_maintenance(now_s)
        for incident in self._active("LYD", "NO_MOVEMENT", "CALL"):
            if now_s >= incident.remind_s and not incident.shadow:
                self._remind(incident, now_s)
        for kind in self.faults:
            self._raise_fault(kind, now_s)

    def on_cord(self, is_new_pull: bool, now_s: float) -> None:
        """Call for each pull, and for as long as the cord stays pulled."""
        if is_new_pull or now_s >= self._recheck_s.get("CALL", now_s):
            self._open_once("CALL", {}, now_s)
        for incident in self._active("CALL"):
            if is_new_pull and incident.acknowledged:
                self._remind(incident, now_s)

    def on_fault(self, kind: str, reason: str | None, now_s: float) -> None:
        """A SENSOR_FAULT or MOUNTING holds for this reason, or with None is over. Repeats do nothing."""
        if reason is not None:
            if self.faults.get(kind, reason) != reason:
                self._on_new_reason(kind, reason, now_s)
            self.faults[kind] = reason
            self._raise_fault(kind, now_s)
        elif self.faults.pop(kind, None) is not None:
            self._recheck_s.pop(kind, None)
            for incident in self._active(kind):
                self._recovered[kind] = incident, now_s
                self._end(incident)

    def acknowledge(self, incident_id: str, by: str | None, now_s: float) -> None:
        for incident in self.incidents:
            if incident.id == incident_id and not incident.acknowledged:
                incident.acknowledge(by)
                incident.remind_s = now_s + self._quiet_s(incident)
                self._changed()

    def resolve(
        self,
        incident_id: str,
        by: str | None,
        now_s: float,
        outcome: str | None = None,
        note: str | None = None,
    ) -> None:
        """Of an incident that is closed already, it changes only what the carer says about it."""
        for incident in self.incidents:
            if incident.id == incident_id:
                incident.acknowledge(by or incident.acknowledged_by)
                self._end_on_word(incident, now_s)
        if closure := self.closures.take(incident_id):
            closure.resolved, closure.by = True, closure.by or by
            closure.outcome, closure.note = outcome or closure.outcome, note or closure.note
            closure.recorded_by = by if outcome or note else closure.recorded_by
            self.closures.add(closure, now_s)
            self._recovered = {kind: was for kind, was in self._recovered.items() if was[0].id != incident_id}
            self._changed()

    def amend(self, incident_id: str, by: str | None, outcome: str | None, note: str | None) -> bool:
        """Replaces what was said of a closed incident, also with nothing. False for any other."""
        closure = self.closures.get(incident_id)
        if closure:
            closure.outcome, closure.note, closure.recorded_by = outcome, note or "", by
            self._changed()
        return closure is not None

    def record_missed_fall(
        self, incident_id: str, at_unix_s: float, by: str | None, note: str | None, now_s: float
    ) -> bool:
        """It is closed from the start. False if too many have come."""
        if sum(each.type == "MISSED_FALL" for each in self.closures) >= MAX_MISSED_FALLS_A_DAY:
            return False
        closure = Closure(incident_id, "MISSED_FALL", at_unix_s, self._unix_time(now_s), False, by, True)
        closure.outcome, closure.note, closure.recorded_by = "fall", note, by
        self.closures.add(closure, now_s)
        self._changed()
        return True

    def recall(self, closures: Iterable[Closure], ended_ids: Iterable[str], now_s: float) -> None:
        """What an earlier run published, and may have failed to save. A fault may rightly have returned."""
        restored = {each.id: each for each in self.incidents if each.id in self._restored_ids}
        for closure in closures:
            if closure.id in restored and (closure.resolved or closure.type not in FAULTS):
                restored[closure.id].acknowledge(closure.by)
                self._end_on_word(restored[closure.id], now_s)
                self.closures.add(closure, now_s)
        for incident in map(restored.get, ended_ids):
            if incident and incident.active and incident.type not in FAULTS:
                self._end_on_word(incident, now_s)

    def knows(self, incident_id: str) -> bool:
        return incident_id in [each.id for each in self.incidents] + [each.id for each in self.closures]

    def test(self, by: str | None, now_s: float) -> None:
        self._end(self._open("TEST", {"by": by}, now_s))

    def start_maintenance(self, duration_s: float, by: str | None, now_s: float) -> None:
        self._commanded = Maintenance.lasting(duration_s, by, now_s, self._unix_time(now_s))
        self._changed()
        self._expire_maintenance(now_s)

    def on_staging(self, staging: bool, now_s: float) -> None:
        """Call when a tool on the device starts or stops staging falls. A restart forgets it."""
        now_unix_s = self._unix_time(now_s)
        self._staging = Maintenance.lasting(MAX_MAINTENANCE_S, None, now_s, now_unix_s) if staging else None
        self._changed()
        self._expire_maintenance(now_s)

    def on_shadow(self, until_unix_s: float | None, now_s: float) -> None:
        """Shadow mode holds until this is called with None. Call it before `restore`. Repeats do nothing."""
        if abs((until_unix_s or 0) - (self.shadow_until_unix_s or 0)) > SAME_DATE_S:
            self.shadow_until_unix_s = until_unix_s
            self._changed()
            self._unstage(now_s)

    def on_clock_step(self, step_s: float) -> None:
        """The date was put right. Only what this run stamped is known to share its error."""
        for incident in self.incidents:
            if incident.id not in self._restored_ids:
                incident.since_unix_s += step_s
        for maintenance in filter(None, (self._commanded, self._staging)):
            maintenance.until_unix_s += step_s
        self._changed()

    def snapshot(self, now_s: float) -> dict[str, Any]:
        """JSON, with every time relative to `now_s`."""
        return {
            "incidents": [incident.snapshot(now_s) for incident in self.incidents],
            "closures": self.closures.snapshot(now_s),
            "faults": dict(self.faults),
            "maintenance": self._commanded and self._commanded.snapshot(now_s),
            "still_s": self._still_s,
            "stayed_s": self._stayed_s,
            "recheck_s": {kind: due_s - now_s for kind, due_s in self._recheck_s.items()},
        }

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self.incidents = [Incident.restored(each, now_s) for each in saved["incidents"]]
        self._restored_ids = {incident.id for incident in self.incidents}
        self.closures.restore(saved["closures"], now_s)
        self.faults = dict(saved["faults"])
        self._now_s = now_s
        if saved["maintenance"]:
            self._commanded = Maintenance.restored(saved["maintenance"], now_s, self._unix_time(now_s))
        self._still_s, self._stayed_s = saved["still_s"], saved["stayed_s"]
        self._recheck_s = {kind: now_s + left_s for kind, left_s in saved["recheck_s"].items()}
        self._expire_maintenance(now_s)

    def _quiet_s(self, incident: Incident) -> float:
        """From an alarm, or its acknowledgement, until the incident asks again."""
        if incident.type != "LYD":
            return min(self._config.acknowledge_s, ASK_AGAIN_S) if incident.acknowledged else ASK_AGAIN_S
        return self._config.acknowledge_s if incident.acknowledged else self._config.long_lie_s

    def _ask(self, incident: Incident, now_s: float) -> None:
        incident.demand_attention()
        incident.remind_s = now_s + self._quiet_s(incident)

    def _remind(self, incident: Incident, now_s: float) -> None:
        self._ask(incident, now_s)
        evidence = {key: value for key, value in incident.evidence.items() if key != "trace"}
        lasted_s = now_s - incident.opened_s
        if incident.type == "NO_MOVEMENT":
            lasted_s = max(self._still_s, self._config.no_movement_s)
        kind = "LONG_LIE" if incident.type == "LYD" else incident.type
        self._alarm(kind, incident, {**evidence, **_duration(lasted_s)})

    def _end_on_word(self, incident: Incident, now_s: float) -> None:
        was_active = incident.active
        self._end(incident)
        if was_active:
            self._watch_afresh(incident, now_s)

    def _watch_afresh(self, incident: Incident, now_s: float) -> None:
        """After `resolve`, whatever is still wrong is raised again as a new incident."""
        if incident.type == "NO_MOVEMENT":
            self._still_s = 0.0
            self._release(NO_BODY)
        elif incident.type == "LONG_STAY":
            self._stayed_s = 0.0
            self._release(NO_BODY)
        elif incident.type == "LYD":
            self._release(incident.body)
        else:
            self._recheck_s[incident.type] = now_s + self._config.resolve_recheck_s

    def _open_once(self, kind: str, evidence: dict[str, Any], now_s: float) -> None:
        if not self._active(kind):
            self._open(kind, evidence, now_s)

    def _on_new_reason(self, kind: str, reason: str, now_s: float) -> None:
        """A lesser fault that a carer has accepted must not hide that the sensor is now unplugged."""
        held_s = {**self._reasons_held_s, self.faults[kind]: now_s}
        self._reasons_held_s = {each: at_s for each, at_s in held_s.items() if now_s - at_s <= FLAPPING_S}
        if reason not in self._reasons_held_s:
            for incident in self._active(kind):
                incident.evidence = {"reason": reason}
                incident.demand_attention()
                self._alarm(kind, incident, incident.evidence)

    def _raise_fault(self, kind: str, now_s: float) -> None:
        if self._active(kind) or now_s < self._recheck_s.get(kind, now_s):
            return
        earlier, recovered_s = self._recovered.pop(kind, (None, -math.inf))
        flapping = now_s - recovered_s <= FLAPPING_S
        self._open(kind, {"reason": self.faults[kind]}, now_s, continues=earlier if flapping else None)

    def _expire_maintenance(self, now_s: float) -> None:
        if self._commanded and now_s >= self._commanded.until_s:
            self._commanded = None
            self._changed()
        if self._staging and now_s >= self._staging.until_s:
            self._staging = None
            self._changed()
        self._unstage(now_s)

    def _unstage(self, now_s: float) -> None:
        """What outlasts its pause, or shadow mode, is raised again."""
        for incident in self.incidents:
            has_outlasted = not (self._is_shadowed(incident.type) if incident.shadow else self.maintenance)
            if incident.active and incident.staged and has_outlasted:
                incident.staged = incident.shadow = self._is_shadowed(incident.type)
                self._ask(incident, now_s)
                self._alarm(incident.type, incident, incident.evidence)

    def _is_shadowed(self, kind: str) -> bool:
        return self.shadow_until_unix_s is not None and kind in SHADOWED

    def _open(
        self, kind: str, evidence: dict[str, Any], now_s: float, continues: Incident | None = None
    ) -> Incident:
        incident_id = continues.id if continues else self._new_id()
        since_unix_s = continues.since_unix_s if continues else self._unix_time(now_s)
        is_paused = self.maintenance is not None and kind != "CALL"
        shadow = self._is_shadowed(kind) and not is_paused
        incident = Incident(
            incident_id, kind, since_unix_s, now_s, is_paused or shadow, evidence, shadow=shadow
        )
        self.incidents = [*(each for each in self.incidents if each.id != incident_id), incident]
        self.closures.take(incident_id)
        self._ask(incident, now_s)
        self._alarm(kind, incident, evidence)
        return incident

    def _alarm(self, kind: str, incident: Incident, evidence: dict[str, Any]) -> None:
        self._alarms.append(Alarm(kind, incident.id, incident.staged, evidence, incident.shadow))
        self._changed()

    def _active(self, *kinds: str) -> list[Incident]:
        return [incident for incident in self.incidents if incident.active and incident.type in kinds]

    def _end_all(self, kind: str) -> None:
        for incident in self._active(kind):
            self._end(incident)

    def _end(self, incident: Incident) -> None:
        incident.active = False
        self._changed()

    def _changed(self) -> None:
        for incident in self.incidents:
            if incident.is_settled:
                self.closures.close(incident, self._now_s, self._unix_time(self._now_s))
        self.incidents = worth_listing(self.incidents)
        self.revision += 1


def _duration(duration_s: float) -> dict[str, float]:
    return {"duration_s": round(duration_s, 1)}
