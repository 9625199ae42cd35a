import io
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from rich.console import Console

pytest.importorskip("amqtt")
pytest.importorskip("tzlocal")

from radard.demo.view import View
from tests.support.dashboard import http_client, wait_for_room


@contextmanager
def demo(*options):
    command = [sys.executable, "-m", "radard", "demo", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_demo_shows_a_fall_in_plain_lines_and_ends():
    with demo("--speed", "10") as process:
        out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, "")
    assert re.findall(r"radard/bathroom/alarm +(\w+)", out) == ["LYD", "GTU"]
    assert "radard/bathroom/activity" in out and "Dashboard: http://127.0.0.1:" in out
    assert "\x1b" not in out


def test_a_ward_keeps_running_and_takes_an_acknowledgement():
    with demo("--rooms", "2", "--speed", "8") as process:
        address = next(line for line in process.stdout if line.startswith("Dashboard:")).split()[-1]
        with http_client(address) as client:
            wait_for_room(client, site="flat-2")
            (fall,) = wait_for_room(client, lambda room: room["incidents"])["incidents"]
            client.post(
                "/api/command",
                json={"site": "flat-1", "incident": fall["incident"], "command": "acknowledge"},
            )
            wait_for_room(client, lambda room: all(each["acknowledged"] for each in room["incidents"]))
        process.send_signal(signal.SIGTERM)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, "")


def test_on_a_terminal_labels_stand_in_a_table():
    console = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=100)
    view = View(console)
    activity = {"t": 4.0, "label": "WALK", "confidence": 0.9, "range_m": 1.5, "height_m": None}
    view.on_message("radard/flat-1/activity", json.dumps(activity).encode())
    assert console.file.getvalue() == ""
    console.print(view.live.get_renderable())
    assert re.search(r"flat-1 +4.0 s +WALK .*90% +range 1.5 m", console.file.getvalue())
