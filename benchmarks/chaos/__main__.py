"""Runs the real daemon against a real Mosquitto under random faults, and checks that no alarm is lost."""

import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from benchmarks.chaos.faults import ROUND_S, Storm
from benchmarks.chaos.rig import Rig
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import MOSQUITTO, wait_until
from tests.support.daemon import long_lie_scene

SETTLE_S = 60.0
MAX_STOP_S = 5.0
LYD_WITHIN_S, DUPLICATE_WITHIN_S = 60.0, 5.0


def weather_storm(folder, visit_path, seed, rounds):
    """Gives figures, and the names of the checks that failed."""
    with Rig(folder, visit_path) as rig:
        storm = Storm(rig, seed)
        storm.run(rounds)
        with suppress(AssertionError):
            wait_until(lambda: not undelivered(rig) and time.monotonic() > rig.watching_since_s + 3, SETTLE_S)
        own_exits = list(rig.own_exits)
        exit_code, stop_s = rig.terminate_daemon()
        time.sleep(1)
        received = rig.carer.payloads("alarm")
    committed = committed_ids(rig)
    first_seen = {alarm["id"]: alarm for alarm in reversed(received)}
    arrival_order = dict.fromkeys(alarm["id"] for alarm in received if alarm["id"] in committed)
    raised = {event["payload"]["id"] for event in rig.reported("alarm")}
    announced = sum(was_announced(rig, received, end_s) for end_s in storm.long_outages_s)
    figures = {
        "faults": sum(storm.struck.values()),
        "faults_by_kind": dict(sorted(storm.struck.items())),
        "alarms_committed": len(committed),
        "committed_and_missing": len(undelivered(rig)),
        "received_by_type": Counter(alarm["type"] for alarm in first_seen.values()),
        "duplicates": len(received) - len(first_seen),
        "raised_on_a_full_disk_and_killed_unsent": len(raised - committed.keys() - first_seen.keys()),
        "outages_over_10_s": len(storm.long_outages_s),
        "outages_announced": announced,
        "sigterm_s": round(stop_s, 2),
    }
    checks = {
        "alarms were committed": bool(committed),
        "no committed alarm is missing": not undelivered(rig),
        "alarms first arrive in order": list(arrival_order)
        == [key for key in committed if key in first_seen],
        "duplicates share an id": len({json.dumps({**a, "id": 0}) for a in received}) == len(first_seen)
        and all(alarm == first_seen[alarm["id"]] for alarm in received),
        "each outage was announced": announced == len(storm.long_outages_s),
        "the daemon never ended by itself": not own_exits,
        "SIGTERM stops it cleanly": exit_code == 0 and stop_s < MAX_STOP_S,
    }
    return figures, [name for name, holds in checks.items() if not holds]


def committed_ids(rig):
    return dict.fromkeys(key for event in rig.reported("committed") for key in event["payload"])


def undelivered(rig):
    return committed_ids(rig).keys() - {alarm["id"] for alarm in rig.carer.payloads("alarm")}


def was_announced(rig, received, end_s):
    """As the outage ended a SENSOR_FAULT was active, and the subscriber got an alarm for it."""
    state = [event["payload"] for event in rig.reported("state") if event["at_s"] <= end_s][-1]
    active = {each["incident"] for each in state["incidents"] if each["active"]}
    return any(alarm["type"] == "SENSOR_FAULT" and alarm["incident"] in active for alarm in received)


def kill_on_the_floor(folder, visit_path, descent, delay_s):
    """Gives whether the kill came before the alarm, and how many LYD incidents arrived."""
    with Rig(folder, visit_path) as rig:
        time.sleep(rig.visit_start_s + descent.floor_s + delay_s - time.monotonic())
        rig.kill_daemon()
        was_before = all(event["payload"]["type"] != "LYD" for event in rig.reported("alarm"))
        rig.start_daemon()
        with suppress(AssertionError):
            wait_until(lambda: falls(rig), LYD_WITHIN_S)
        time.sleep(DUPLICATE_WITHIN_S)
        return was_before, len(falls(rig))


def falls(rig):
    return {alarm["incident"] for alarm in rig.carer.payloads("alarm") if alarm["type"] == "LYD"}


def render(scene, path):
    np.save(path, [frame.counts for frame in iter(SimulatedSource(scene).read, None)])
    return path


def run_all(folder, seed, rounds):
    long_lie, rng = long_lie_scene(), random.Random(seed)
    visit_path, long_lie_path = (
        render(demo_scene(), folder / "visit.npy"),
        render(long_lie, folder / "lie.npy"),
    )
    descent = long_lie.visit.descents[0]
    with ThreadPoolExecutor(1) as pool:
        storm = pool.submit(weather_storm, folder / "storm", visit_path, seed, rounds)
        kills = [
            kill_on_the_floor(folder / f"kill-{serial}", long_lie_path, descent, rng.uniform(0, 5))
            for serial in range(rounds)
        ]
    figures, failed = storm.result()
    figures["kills_on_the_floor"] = len(kills)
    figures["of_those_before_the_alarm"] = sum(was_before for was_before, _ in kills)
    figures["of_those_with_exactly_one_lyd"] = sum(count == 1 for _, count in kills)
    if any(count != 1 for _, count in kills):
        failed.append("a kill on the floor ends in one LYD")
    return figures, failed


@click.command(help=__doc__)
@click.option("--rounds", default=12, show_default=True, help=f"Each is 18 faults in about {ROUND_S:g} s.")
@click.option("--seed", default=0, show_default=True)
def main(rounds, seed):
    if MOSQUITTO is None:
        raise click.ClickException("mosquitto is not on PATH")
    folder = Path(tempfile.mkdtemp(prefix="radard-chaos-"))
    figures, failed = run_all(folder, seed, rounds)
    click.echo(json.dumps({"seed": seed, **figures, "failed": failed}, indent=2))
    if failed:
        sys.exit(f"the logs are in {folder}")
    shutil.rmtree(folder)


main()
