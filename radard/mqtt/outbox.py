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
    """Alarms and episodes are kept until acknowledged. The rest pass only while there is a connection."""

    def __init__(self) -> None:
        self.shed = 0
        self._lock = threading.Lock()
        self._kept: dict[str, dict[str, Message]] = {topic: {} for topic in KEPT_TOPICS}
        self._retained: dict[str, Message] = {}
        self._passing: deque[Message] = deque(maxlen=MAX_PASSING)
        self._connected = False

    @property
    def depth(self) -> int:
        return sum(map(len, self._kept.values()))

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

    def kept(self) -> list[Message]:
        with self._lock:
            return [message for queue in self._kept.values() for message in queue.values()]

    def oldest(self, topic: str, count: int, but_not: Container[str]) -> list[Message]:
        with self._lock:
            return list(islice((m for key, m in self._kept[topic].items() if key not in but_not), count))

    def delivered(self, topic: str, message_id: str) -> None:
        with self._lock:
            self._kept[topic].pop(message_id, None)

    def next_passing(self) -> Message | None:
        with self._lock:
            return self._passing.popleft() if self._passing else None

    def set_connected(self, connected: bool) -> None:
        """A new connection starts with the latest of each retained topic: the broker may have lost them."""
        with self._lock:
            self._connected = connected
            self._passing.clear()
            if connected:
                self._passing.extend(self._retained.values())

    def _keep(self, message: Message) -> None:
        self._kept[message.topic][message.payload["id"]] = message
        if self.depth <= MAX_KEPT:
            return
        self.shed += 1
        episodes, alarms = self._kept["episode"], self._kept["alarm"]
        if episodes:
            del episodes[next(iter(episodes))]
        else:
            del alarms[min(alarms, key=lambda key: _worth(alarms[key]))]


def _worth(alarm: Message) -> int:
    """A LONG_LIE only repeats its LYD."""
    return -1 if alarm.payload["type"] == "LONG_LIE" else PRIORITY_RANK[alarm.payload["priority"]]
