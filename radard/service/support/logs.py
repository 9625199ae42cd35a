"""The services' recent lines in systemd's journal."""

from __future__ import annotations

import json
import re
import subprocess
from typing import Any

from radard.mqtt.topics import rfc3339

UNITS = ("radard.service", "radard-dashboard.service")
MAX_ENTRIES, MAX_ENTRY_CHARS = 5000, 8000
PATIENCE_S = 60.0
# `outputs.command` shares the daemon's output, and may print anything. These are radard's own lines.
_OWN_LINE = re.compile(
    r"[\d:, -]+ (INFO|WARNING|ERROR|CRITICAL) .*|radard: .*|Fatal Python error.*"
    r'|Traceback \(most recent call last\):|\s+File ".*", line \d+.*|[\w.]+(Error|Exception)\b'
)


def recent_logs(days: int) -> str:
    """Raises OSError, or a SubprocessError."""
    command = ["journalctl", *(f"--unit={unit}" for unit in UNITS), f"--since=-{days}d"]
    # Without --reverse, an older journalctl gives the first lines since then, and not the last.
    command += [f"--lines={MAX_ENTRIES}", "--reverse", "--output=json", "--all", "--no-pager"]
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE_S, check=True)
    entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    if not entries:
        raise OSError("the journal shows no lines of radard: run this with sudo if it is a service here")
    lines = [line for line in map(_line, reversed(entries)) if line]
    return "\n".join(
        [*lines, f"Lines left out, as they may be another program's: {len(entries) - len(lines)}\n"]
    )


def _line(entry: dict[str, Any]) -> str | None:
    message = entry.get("MESSAGE")
    if not isinstance(message, str):
        return None
    source = entry.get("SYSLOG_IDENTIFIER")
    if entry.get("_TRANSPORT") != "journal" or source not in ("radard", "systemd"):
        if not (own := _OWN_LINE.match(message)):
            return None
        message = own[0]
    return f"{rfc3339(int(entry['__REALTIME_TIMESTAMP']) / 1e6)} {source}: {message[:MAX_ENTRY_CHARS]}"
