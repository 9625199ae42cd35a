"""Keeps each benchmark's figures in results.json, and writes docs/results.md from them all."""

import fcntl
import json
import os
import platform
import re
from pathlib import Path

from benchmarks.results_page import page

ROOT = Path(__file__).parents[1]
RESULTS, PAGE = ROOT / "benchmarks/results.json", ROOT / "docs/results.md"


def machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}"


def against(figure, target, is_met):
    return f"{figure}. Target {target}: {'met' if is_met else '**not met**'}"


def record(name, figures):
    """`figures` are texts by their names, or the report of the alarms."""
    print(*(f"{key}: {text}" for key, text in figures.items() if isinstance(text, str)), sep="\n")
    with RESULTS.open("r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        results = {**json.load(file), name: {**figures, "machine": machine()}}
        text = compact(results) + "\n"
        file.seek(0)
        file.write(text)
        file.truncate()
        PAGE.write_text(page(results))


def compact(results):
    """A line for each figure's group, so that a change reads well in a diff."""
    if "count" in results or all(not isinstance(each, dict) for each in results.values()):
        return json.dumps(results)
    lines = (
        f"{json.dumps(k)}: {compact(v) if isinstance(v, dict) else json.dumps(v)}" for k, v in results.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    PAGE.write_text(page(json.loads(RESULTS.read_text())))
