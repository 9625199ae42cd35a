"""Usage: configure_home.py CONFIG [ADDRESS PORT]. Tries a home's paging, and then writes it into the config.

The URLs hold secrets, so they come in RADARD_NOTIFY_URL and RADARD_HEARTBEAT_URL.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

from configure import replace_config, run_step

from radard.common.errors import InputError
from radard.config import load_config
from radard.config.dashboard import DashboardConfig
from radard.config.editing import with_value, without
from radard.dashboard.paging_trial import try_paging

# An alarm doesn't wait for a screen that was left open. A fault waits a minute, or a reboot would page.
ENTRIES = (
    {"name": "Family", "priorities": ["high", "low"], "after_s": 0},
    {"name": "Family (faults)", "priorities": ["medium"]},
)


def try_urls(notify_url: str | None, heartbeat_url: str | None) -> None:
    notify = [{"name": "--notify", "url": notify_url}] if notify_url else []
    for name, failure in try_paging(DashboardConfig(notify=notify, heartbeat_url=heartbeat_url)):
        if failure:
            raise InputError(f"the test of {name} failed ({failure}): check it, and run this again")
        print(f"install.sh: the test of {name} was delivered", file=sys.stderr)


def configure(path: Path, listener: list[str], notify_url: str | None, heartbeat_url: str | None) -> None:
    try_urls(notify_url, heartbeat_url)
    text, names = path.read_text(), [entry.name for entry in load_config(path).dashboard.notify]
    if notify_url and not names:
        text = without(text, ("dashboard", "notify"))  # or its `[]` would keep all entries on one line
    for entry in ENTRIES if notify_url else ():
        if entry["name"] in names:
            text = with_value(text, ("dashboard", "notify", names.index(entry["name"]), "url"), notify_url)
        else:
            text = with_value(text, ("dashboard", "notify", len(names)), {**entry, "url": notify_url})
            names.append(entry["name"])
    if heartbeat_url:
        text = with_value(text, ("dashboard", "heartbeat_url"), heartbeat_url)
    if listener:
        text = with_value(text, ("dashboard", "host"), listener[0])
        text = with_value(text, ("dashboard", "port"), int(listener[1]))
    replace_config(path, text)


if __name__ == "__main__":
    urls = (os.environ.get(f"RADARD_{name}_URL") or None for name in ("NOTIFY", "HEARTBEAT"))
    run_step(lambda: configure(Path(sys.argv[1]), sys.argv[2:], *urls))
