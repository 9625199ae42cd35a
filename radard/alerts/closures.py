"""The incidents that carers have answered lately: the only word on which one may leave a screen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator

from radard.alerts.incidents import Incident

MAX_CLOSURES = 200  # above all that one `acknowledge` can close
KEPT_S = 86_400.0
MAX_MISSED_FALLS_A_DAY = 20  # so that reports can't crowd out the closures of alarms


@dataclass
class Closure:
    id: str
    type: str
    since_unix_s: float
    closed_unix_s: float
    staged: bool
    by: str | None
    resolved: bool = False
    outcome: str | None = None
    note: str | None = None  # empty once it has been taken back
    recorded_by: str | None = None  # who last gave or changed those two
    shadow: bool = False


class Closures:
    """The oldest first. They age by `now_s`, so that a wrong date forgets none."""

    def __init__(self) -> None:
        self._by_id: dict[str, tuple[Closure, float]] = {}

    def __iter__(self) -> Iterator[Closure]:
        return (closure for closure, _ in self._by_id.values())

    def add(self, closure: Closure, now_s: float) -> None:
        self.take(closure.id)
        self._by_id[closure.id] = closure, now_s
        if len(self._by_id) > MAX_CLOSURES:
            self.take(next(iter(self._by_id)))

    def close(self, incident: Incident, now_s: float, now_unix_s: float) -> None:
        since_unix_s, by = incident.since_unix_s, incident.acknowledged_by
        closure = Closure(incident.id, incident.type, since_unix_s, now_unix_s, incident.staged, by)
        closure.shadow = incident.shadow
        self.add(closure, now_s)

    def get(self, incident_id: str) -> Closure | None:
        return self._by_id.get(incident_id, (None, None))[0]

    def take(self, incident_id: str) -> Closure | None:
        return self._by_id.pop(incident_id, (None, None))[0]

    def expire_oldest(self, now_s: float) -> bool:
        for closure, closed_s in self._by_id.values():
            return now_s - closed_s >= KEPT_S and self.take(closure.id) is not None
        return False

    def snapshot(self, now_s: float) -> list[dict[str, Any]]:
        return [{**vars(closure), "age_s": now_s - closed_s} for closure, closed_s in self._by_id.values()]

    def restore(self, saved: list[dict[str, Any]], now_s: float) -> None:
        for fields in map(dict, saved):
            age_s = fields.pop("age_s")
            self.add(Closure(**fields), now_s - age_s)
