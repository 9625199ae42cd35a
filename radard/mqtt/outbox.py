"""What is waiting for the broker. The processing thread fills it, and the link's thread empties it."""

from __future__ import annotations

import threading
from collections import deque
from itertools import islice
from typing import Container, Iterable

from radard.alerts.incidents import PRIORITY_RANK
from radard.mqtt.topics import DELIVERY, Message

KEPT_TOPICS = ("alarm", "episode")
MAX_KEPT = 10_000
MAX_PASSING = 1000


class Outbox:
    """Alarms and episodes are kept until acknowledged. The rest pass only while there is a connection.

    An alarm that the broker had no subscriber for is kept too, for as long as `state` lists its incident.
    """

    def __init__(self) -> None:
        self.shed = 0
        self._lock = threading.Lock()
        self._kept: dict[str, dict[str, Message]] = {topic: {} for topic in KEPT_TOPICS}
        self._retained: dict[str, Message] = {}
        self._passing: deque[Message] = deque(maxlen=MAX_PASSING)
        self._connected = False
        self._unheard: set[str] = set()
        self._resting: set[str] = set()  # not to be sent again before `retry`

    @property
    def depth(self) -> int:
        """Without the unheard, which the broker has taken."""
        with self._lock:
            return self._size() - len(self._unheard)

    @property
    def unheard(self) -> int:
        return len(self._unheard)

    @property
    def passing(self) -> int:
        return len(self._passing)

    def post(self, messages: Iterable[Message]) -> None:
        with self._lock:
            for message in messages:
                if message.topic in KEPT_TOPICS:
                    self._keep(message)
                    continue
                if DELIVERY[message.topic].retained:
                    self._retained[message.topic] = message
                if self._connected:
                    self._passing.append(message)
                if message.topic == "state":
                    self._prune_unheard()

    def retained(self, topic: str) -> Message | None:
        return self._retained.get(topic)

    def kept(self) -> list[Message]:
        with self._lock:
            return [message for queue in self._kept.values() for message in queue.values()]

    def oldest(self, topic: str, count: int, but_not: Container[str]) -> list[Message]:
        with self._lock:
            waiting = (
                m for key, m in self._kept[topic].items() if key not in but_not and key not in self._resting
            )
            return list(islice(waiting, count))

    def delivered(self, topic: str, message_id: str) -> None:
        with self._lock:
            self._forget(topic, message_id)

    def put_off(self, topic: str, message_id: str, is_unheard: bool = False) -> None:
        """Those behind it go ahead."""
        with self._lock:
            if message_id in self._kept[topic]:
                self._resting.add(message_id)
                if is_unheard:
                    self._unheard.add(message_id)
                    self._prune_unheard()

    def retry(self, retained_topics: Iterable[str] = ()) -> None:
        with self._lock:
            self._resting.clear()
            self._passing.extend(
                self._retained[topic] for topic in retained_topics if topic in self._retained
            )

    def next_passing(self) -> Message | None:
        with self._lock:
            return self._passing.popleft() if self._passing else None

    def set_connected(self, connected: bool) -> None:
        """A new connection starts with the latest of each retained topic: the broker may have lost them."""
        with self._lock:
            self._connected = connected
            self._passing.clear()
            self._resting.clear()
            if connected:
                self._passing.extend(self._retained.values())

    def _keep(self, message: Message) -> None:
        self._kept[message.topic][message.payload["id"]] = message
        if message.topic == "alarm":
            self._resting -= self._unheard  # a subscriber that has just come must get them first
        if self._size() <= MAX_KEPT:
            return
        self.shed += 1
        episodes, alarms = self._kept["episode"], self._kept["alarm"]
        if episodes:
            self._forget("episode", next(iter(episodes)))
        else:
            self._forget("alarm", min(alarms, key=lambda key: _worth(alarms[key])))

    def _prune_unheard(self) -> None:
        """Of an incident's repeats, only the latest is worth sending again."""
        if not self._unheard:
            return
        state = self._retained.get("state")
        listed = {each["incident"] for each in state.payload["incidents"]} if state else set()
        unheard = [alarm.payload for key, alarm in self._kept["alarm"].items() if key in self._unheard]
        latest = {(each.get("incident"), each["type"]): each["id"] for each in unheard}
        for key in self._unheard - {key for (incident, _), key in latest.items() if incident in listed}:
            self._forget("alarm", key)

    def _forget(self, topic: str, message_id: str) -> None:
        self._kept[topic].pop(message_id, None)
        self._unheard.discard(message_id)
        self._resting.discard(message_id)

    def _size(self) -> int:
        return sum(map(len, self._kept.values()))


def _worth(alarm: Message) -> int:
    """A LONG_LIE only repeats its LYD."""
    return -1 if alarm.payload["type"] == "LONG_LIE" else PRIORITY_RANK[alarm.payload["priority"]]
