"""Shows what a subscriber receives: a live table on a terminal, plain lines elsewhere."""

from __future__ import annotations

import json
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

MEANINGS = {
    "LYD": "somebody is on the floor",
    "GTU": "they are up again",
    "LONG_LIE": "they are still down",
}


def describe(topic: str, payload: dict[str, Any]) -> str:
    if topic == "activity":
        return f"{payload['label']:<5} {payload['confidence']:4.0%}  {_position(payload)}".rstrip()
    if topic == "presence":
        return "somebody is there" if payload["present"] else "nobody is there"
    if topic == "alarm":
        return f"{payload['type']} ({payload['priority']}) {MEANINGS.get(payload['type'], '')}".rstrip()
    if topic == "state":
        return "; ".join(map(_incident, payload["incidents"])) or "no open incident"
    if topic == "health":
        return f"{payload['frame_rate_hz']:.0f} frames/s, back end {payload['backend']}"
    if topic == "reply":
        return f"{payload['command']} {'done' if payload['accepted'] else 'refused'}"
    return f"{payload['label']} is over"


def _position(activity: dict[str, Any]) -> str:
    measures = ((name, activity[f"{name}_m"]) for name in ("range", "height"))
    return ", ".join(f"{name} {metres:.1f} m" for name, metres in measures if metres is not None)


def _incident(incident: dict[str, Any]) -> str:
    answered = "acknowledged" if incident["acknowledged"] else "not acknowledged"
    return f"{incident['type']} {'active' if incident['active'] else 'over'}, {answered}"


class View:
    """Events scroll. On a terminal, each room's latest label stands in a table below them."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._activities: dict[str, dict[str, Any]] = {}
        self._has_health: set[str] = set()
        self.live = Live(console=console, get_renderable=self._table, transient=True)

    def on_message(self, full_topic: str, body: bytes) -> None:
        _root, site, topic = full_topic.split("/")
        if topic == "command":
            return
        if topic == "availability":
            self._console.print(Text(f"{'':9}{full_topic:<29}{body.decode()}"), soft_wrap=True)
            return
        payload = json.loads(body)
        if self._is_news(site, topic, payload):
            line = f"{payload['t']:5.1f} s  {full_topic:<29}{describe(topic, payload)}"
            self._console.print(Text(line, _style(topic, payload)), soft_wrap=True)
        if topic == "activity":
            self._activities = {**self._activities, site: payload}  # the table is drawn by another thread

    def _is_news(self, site: str, topic: str, payload: dict[str, Any]) -> bool:
        if topic == "activity":
            changed = payload["label"] != self._activities.get(site, {}).get("label")
            return changed and not self._console.is_terminal
        if topic == "health":
            is_first = payload["frame_rate_hz"] > 0 and site not in self._has_health
            self._has_health |= {site} if is_first else set()
            return is_first
        return True

    def _table(self) -> Table | str:
        if not self._activities:
            return ""
        table = Table(
            "room",
            "time",
            "activity",
            "confidence",
            "",
            "where",
            header_style="dim",
            box=None,
            padding=(0, 2, 0, 0),
        )
        table.title = " "
        for site, latest in sorted(self._activities.items()):
            table.add_row(
                Text(site),
                f"{latest['t']:5.1f} s",
                Text(latest["label"], "bold"),
                ProgressBar(1, latest["confidence"], width=12, complete_style="cyan", finished_style="cyan"),
                f"{latest['confidence']:4.0%}",
                _position(latest),
            )
        return table


def _style(topic: str, payload: dict[str, Any]) -> str:
    if topic == "alarm":
        return "bold white on red" if payload["priority"] == "high" else "bold green"
    return "dim" if topic in ("episode", "health") else ""
