"""Where the fall alarm breaks in simulation: by signal level, phase error, tilt error and place.

Usage: python benchmarks/limits.py PICTURE.png [FALLS_PER_CASE]
"""

import itertools
import sys
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from radard.dsp.placement import Placement
from radard.model.bundle import load_bundle
from radard.radar.profile import PROFILES
from radard.sim.room import draw_room
from radard.sim.scenes import make_scene
from radard.training.alarm_scores import LYD_WITHIN_S
from radard.training.alarm_suite import scenes_in_view
from radard.training.alarms import falls_caught

FIRST_PERSON = 300_000
LEVELS_DB = (0, 5, 10, 15, 20)
PHASE_ERRORS_RAD = (-0.6, -0.3, 0, 0.3, 0.6)
TILT_ERRORS_DEG = (-15, -10, -5, 5, 10, 15)
MOUNTINGS = ((1.27, 0), (1.27, 25), (1.6, 35), (2.0, 40))
FLOOR_X_M, FLOOR_Y_M = np.linspace(-1.1, 1.1, 5), np.linspace(0.5, 2.6, 5)


def caught(scenes):
    """Each visit is cut short once its alarm is overdue."""
    ends_s = [min(s.visit.descents[0].floor_s + LYD_WITHIN_S + 1, s.visit.duration_s) for s in scenes]
    cut = [replace(s, visit=replace(s.visit, duration_s=end_s)) for s, end_s in zip(scenes, ends_s)]
    return falls_caught(cut, load_bundle(None))["count"]


def at_level(scene, level_db):
    excess_db = scene.site.movement_db(scene.visit.descents[0].position_m) - level_db
    return replace(scene, site=replace(scene.site, level_db=scene.site.level_db - excess_db))


def misdeclared(scene, phase_rad=0.0, tilt_deg=0.0):
    """The sensor stays as it hangs, and what the daemon is told has just this error."""
    true = scene.site.placement
    declared = replace(true, tilt_deg=true.tilt_deg - tilt_deg, up_phase_rad=true.up_phase_rad - phase_rad)
    return replace(scene, site=replace(scene.site, declared=declared))


def sweep(falls):
    scenes = list(scenes_in_view("fall", falls, FIRST_PERSON))
    cases = [
        *((f"{db} dB over the noise", [at_level(s, db) for s in scenes]) for db in LEVELS_DB),
        *((f"phase error {rad} rad", [misdeclared(s, rad) for s in scenes]) for rad in PHASE_ERRORS_RAD),
        *((f"tilt error {deg}°", [misdeclared(s, 0, deg) for s in scenes]) for deg in TILT_ERRORS_DEG),
    ]
    for name, changed in cases:
        print(f"{name:24} {caught(changed)}/{falls}", flush=True)


def falls_at(place_m, placement, people):
    for person in people:
        room = draw_room(np.random.default_rng(person), width_m=3, depth_m=3, centred=True)
        options = {"room": room, "placement": placement, "profile": PROFILES["room"], "at_m": place_m}
        yield make_scene("fall", person, person, **options)


def floor_maps(falls_per_place, picture_path):
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    for axes, mounting in zip(figure.subplots(1, len(MOUNTINGS)), MOUNTINGS):
        counts = np.zeros((len(FLOOR_Y_M), len(FLOOR_X_M)), int)
        for index, (y_m, x_m) in enumerate(itertools.product(FLOOR_Y_M, FLOOR_X_M)):
            people = FIRST_PERSON + 1000 + index * falls_per_place + np.arange(falls_per_place)
            counts.flat[index] = caught(list(falls_at((x_m, y_m), Placement(*mounting), people.tolist())))
            axes.text(x_m, y_m, f"{counts.flat[index]}/{falls_per_place}", ha="center", va="center")
        title = f"{mounting[0]} m, {mounting[1]}° down: {counts.sum()}/{counts.size * falls_per_place}"
        print(title, flush=True)
        axes.pcolormesh(FLOOR_X_M, FLOOR_Y_M, counts, cmap="RdYlBu", vmin=0, vmax=falls_per_place, alpha=0.55)
        axes.plot(0, 0, "k^", markersize=12, clip_on=False)
        axes.set(title=title, xlim=(-1.5, 1.5), ylim=(0, 3), aspect="equal", xlabel="m from the sensor (▲)")
    figure.suptitle("Simulated falls that raised LYD within 15 s, by where the chest landed in a 3×3 m room")
    figure.savefig(picture_path, dpi=80)


if __name__ == "__main__":
    falls = int(sys.argv[2]) if len(sys.argv) > 2 else 21
    sweep(falls)
    floor_maps(max(falls // 7, 1), sys.argv[1])
