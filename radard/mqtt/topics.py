"""The topics of a site, and a message on its way to one."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from typing import Any, NamedTuple

SCHEMA_VERSION = 1
ROOT = "radard"
ONLINE, OFFLINE = "online", "offline"
# A carer's login may write and read any site's commands, and no site has a dot in its name.
ROUND_TRIP_TOPIC = f"{ROOT}/.dashboard/command"


class Delivery(NamedTuple):
    qos: int
    retained: bool


DELIVERY = {
    "availability": Delivery(qos=1, retained=True),
    "activity": Delivery(qos=0, retained=False),
    "presence": Delivery(qos=1, retained=True),
    "episode": Delivery(qos=1, retained=False),
    "alarm": Delivery(qos=1, retained=False),
    "state": Delivery(qos=1, retained=True),
    "health": Delivery(qos=1, retained=True),
    "command": Delivery(qos=1, retained=False),
    "reply": Delivery(qos=1, retained=False),
}


class Message(NamedTuple):
    topic: str  # the last level alone, such as "alarm"
    payload: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps(self.payload, separators=(",", ":"))


def site_topic(site: str, topic: str) -> str:
    return f"{ROOT}/{site}/{topic}"


def rfc3339(unix_s: float) -> str:
    moment = datetime.fromtimestamp(unix_s, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
