"""Daemon, Mosquitto, dashboard and pager under random faults.

Every fall must be paged or answered by a carer, and every blind minute shown.
"""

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
from benchmarks.figures import against, record
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import MOSQUITTO, wait_until
from tests.support.daemon import long_lie_scene

SETTLE_S = 150.0  # longer than the waits to reconnect and to page again, together
MAX_STOP_S = 5.0
LYD_WITHIN_S, DUPLICATE_WITHIN_S = 60.0, 5.0


def falls_of(rig):
    """When each was first raised."""
    alarms = [event for event in rig.reported("alarm") if event["payload"]["type"] == "LYD"]
    return {event["payload"]["incident"]: event["at_s"] for event in reversed(alarms)}


def untold(rig, falls):
    return falls.keys() - rig.ward.paged - rig.ward.answered


def was_destroyed(storm, rig, incident, raised_s):
    """Every copy went: the room's, and the dashboard's if it had reached it. Nothing can page that."""
    was_shown = any(incident == each["incident"] for _, room in rig.ward.looks for each in room["incidents"])
    room_forgot, ward_forgot = (
        max(at_s, default=0) > raised_s for at_s in (storm.room_forgot_s, storm.ward_forgot_s)
    )
    still_listed = rig.reported("state")[-1]["payload"]["incidents"]
    is_listed = any(each["incident"] == incident for each in still_listed)
    return room_forgot and not is_listed and (ward_forgot or not was_shown)


def weather_storm(folder, visit_path, seed, rounds):
    with Rig(folder, visit_path) as rig:
        storm = Storm(rig, seed)
        storm.run(rounds)
        with suppress(AssertionError):
            falls = wait_until(lambda: falls_of(rig), SETTLE_S)
            wait_until(lambda: not untold(rig, falls), SETTLE_S)
        falls = falls if falls_of(rig) else {}
        wait_until(lambda: time.monotonic() > rig.watching_since_s)
        own_exits = len(rig.own_exits)
        exit_code, stop_s = rig.terminate_daemon()
    missing = untold(rig, falls)
    destroyed = {each for each in missing if was_destroyed(storm, rig, each, falls[each])}
    minutes_s = [(start_s, end_s) for start_s, end_s in storm.blind_s if end_s - start_s >= 60]
    blind_at_s = [at_s for at_s, room in rig.ward.looks if room["status"] in ("blind", "offline")]
    counts = {
        "faults": sum(storm.struck.values()),
        "falls": len(falls),
        "paged": len(falls.keys() & rig.ward.paged),
        "answered_before_a_page": len(falls.keys() & rig.ward.answered - rig.ward.paged),
        "destroyed_before_delivery": len(destroyed),
        "lost": len(missing - destroyed),
        "blind_minutes": len(minutes_s),
        "blind_minutes_not_shown": sum(
            not any(a < at_s < a + 60 for at_s in blind_at_s) for a, _ in minutes_s
        ),
        "bad_exits": own_exits + rig.ward.errors + (exit_code != 0 or stop_s > MAX_STOP_S),
    }
    click.echo(f"{folder}: {counts}; untold: {sorted(missing)}", err=True)
    return counts, storm.struck


def kill_on_the_floor(folder, visit_path, descent, delay_s):
    """Gives how many falls were paged."""
    with Rig(folder, visit_path) as rig:
        time.sleep(max(rig.visit_start_s + descent.floor_s + delay_s - time.monotonic(), 0))
        rig.kill_daemon()
        rig.start_daemon()
        with suppress(AssertionError):
            wait_until(lambda: falls_of(rig).keys() & rig.ward.paged, LYD_WITHIN_S)
        time.sleep(DUPLICATE_WITHIN_S)
        return len(falls_of(rig).keys() & rig.ward.paged)


def render(scene, path):
    np.save(path, [frame.counts for frame in iter(SimulatedSource(scene).read, None)])
    return path


def run_all(folder, seed, rounds, chains):
    long_lie, rng = long_lie_scene(), random.Random(seed)
    visit_path, lie_path = render(demo_scene(), folder / "visit.npy"), render(long_lie, folder / "lie.npy")
    with ThreadPoolExecutor(chains) as pool:
        storms = [
            pool.submit(weather_storm, folder / f"storm-{each}", visit_path, seed + each, rounds)
            for each in range(chains)
        ]
        kills = [
            kill_on_the_floor(
                folder / f"kill-{each}", lie_path, long_lie.visit.descents[0], rng.uniform(0, 5)
            )
            for each in range((rounds + 1) // 2)
        ]
    counts, struck = zip(*(storm.result() for storm in storms))
    return {
        **{key: sum(each[key] for each in counts) for key in counts[0]},
        "kills_on_the_floor": len(kills),
        "kills_without_exactly_one_page": sum(count != 1 for count in kills),
        "faults_by_kind": dict(sorted(sum(struck, Counter()).items())),
    }


def in_words(figures):
    kinds = ", ".join(f"{count} {kind}" for kind, count in figures["faults_by_kind"].items())
    told = "{falls}: {paged} paged, {answered_before_a_page} answered first, "
    told += "{destroyed_before_delivery} destroyed"
    kills = "{kills_without_exactly_one_page} of {kills_on_the_floor}"
    return {
        "Faults": f"{figures['faults']:,}: {kinds}",
        "Falls raised": told.format(**figures),
        "Falls lost": against(figures["lost"], "none", not figures["lost"]),
        "Blind minutes not shown": "{blind_minutes_not_shown} of {blind_minutes}".format(**figures),
        "Crashes, errors of the page, and stops that took over 5 s": str(figures["bad_exits"]),
        "Kills on the floor without exactly one page": kills.format(**figures),
    }


@click.command(help=__doc__)
@click.option("--rounds", default=21, show_default=True, help=f"Each is 32 faults in about {ROUND_S:g} s.")
@click.option("--chains", default=3, show_default=True, help="Side by side.")
@click.option("--seed", default=0, show_default=True)
@click.option("--record", "records", is_flag=True, help="Write the figures to docs/results.md.")
def main(rounds, chains, seed, records):
    if MOSQUITTO is None:
        raise click.ClickException("mosquitto is not on PATH")
    folder = Path(tempfile.mkdtemp(prefix="radard-chaos-"))
    figures = run_all(folder, seed, rounds, chains)
    click.echo(json.dumps(figures, indent=2))
    if records:
        record("chaos", in_words(figures))
    failures = ("lost", "blind_minutes_not_shown", "bad_exits", "kills_without_exactly_one_page")
    if not figures["falls"] or any(figures[key] for key in failures):
        sys.exit(f"it failed: the logs are in {folder}")
    shutil.rmtree(folder)


main()
