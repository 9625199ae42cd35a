"""Compares two outputs of `radard replay --json`: the same alarms, and close probabilities."""

import json
import sys
from pathlib import Path

TOLERANCE = 0.02


def payloads(path: str, topic: str) -> list:
    messages = map(json.loads, Path(path).read_text().splitlines())
    return [message["payload"] for message in messages if message["topic"].endswith(f"/{topic}")]


alarms = [[(alarm["type"], alarm["t"]) for alarm in payloads(path, "alarm")] for path in sys.argv[1:]]
first, second = (payloads(path, "activity") for path in sys.argv[1:])
difference = max(
    abs(probability - other["probabilities"][label])
    for window, other in zip(first, second)
    for label, probability in window["probabilities"].items()
)
print(f"alarms {alarms[0]} and {alarms[1]}")
print(f"{len(first)} and {len(second)} windows, whose probabilities differ by at most {difference:.4f}")
has_fall = any(kind == "LYD" for kind, _ in alarms[0])
sys.exit(not (has_fall and alarms[0] == alarms[1] and len(first) == len(second) and difference <= TOLERANCE))
