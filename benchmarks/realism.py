"""Measures real recordings and simulated visits in the same way, and draws their maps side by side.

Usage: python benchmarks/realism.py RECORDING_OF_A_MOVING_PERSON PICTURE.png
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.figures import record
from radard.dsp import grid
from radard.dsp.front_end import FrontEnd
from radard.recordings.recording import open_recording
from radard.sensor.placement import Placement
from radard.setup.detections import leading_detection
from radard.setup.movers import profiles_of
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import make_scene

RANGES_M = (0.75, 1.25, 1.75, 2.5)
GHOST_BANDS_M = ((0.6, 1.5), (1.5, 3.0))
SIMULATED_SITES = 24


def leading(observation):
    profiles = profiles_of(observation.echoes)
    return leading_detection(profiles, profiles.power)


def maps_in_motion(profile, frames, keep=lambda t_s: True):
    front_end = FrontEnd(profile)
    seen = [o for frame in frames for o in front_end.push(frame)]
    return [o for o in seen if (mover := leading(o)) and mover.speed_m_s > 0.27 and keep(o.t_s)]


def measure(observations):
    found = {}
    for seen in observations:
        moving = np.delete(seen.echoes.snr[0], grid.STILL, axis=1) - 1
        by_range, behind_m = moving.sum(axis=1), grid.RANGES_M - leading(seen).range_m
        direct = np.abs(behind_m) < 0.6
        nearest_m = min(RANGES_M, key=lambda range_m: abs(range_m - leading(seen).range_m))
        found.setdefault(f"strongest cell at {nearest_m} m", []).append(moving[direct].max())
        for start_m, end_m in GHOST_BANDS_M:
            ghosts = by_range[(behind_m >= start_m) & (behind_m < end_m)].sum()
            found.setdefault(f"ghosts {start_m} to {end_m} m behind", []).append(
                ghosts / by_range[direct].sum()
            )
        tail = seen.echoes.snr[0, behind_m > min(0.6, behind_m[-2]), grid.STILL]
        found.setdefault("median slow cell behind", []).append(np.median(tail) / by_range[direct].sum())
    return {name: 10 * np.log10(max(np.median(values), 1e-6)) for name, values in found.items()}


def simulated(profile, seed):
    """Like the real recording, a person walks before a level sensor, inside its beam."""
    scene = make_scene(
        "daily", seed, seed, profile=profile, duration_s=70, fixtures=(), placement=Placement()
    )
    site, chest_m = replace(scene.site, yaw_deg=0), scene.visit.actors[0].joints_m[:, 1]

    def walks_in_the_beam(t_s):
        x_m, y_m, _ = chest_m[min(int(t_s * 60), len(chest_m) - 1)]
        walking = any(s.label == "WALK" and s.start_s < t_s < s.end_s for s in scene.visit.segments)
        return walking and abs(x_m) < 0.35 * y_m

    return maps_in_motion(profile, render(scene.visit, site), walks_in_the_beam)


def main(recording_path, picture_path):
    recording = open_recording(Path(recording_path))
    real = maps_in_motion(recording.profile, recording.frames())
    sites = [
        seen for seen in (simulated(recording.profile, s) for s in range(SIMULATED_SITES)) if len(seen) > 5
    ]
    measured = [measure(seen) for seen in sites]
    figures = {}
    for name, value in sorted(measure(real).items()):
        low, middle, high = np.percentile([site[name] for site in measured if name in site], [0, 50, 100])
        figures[name.capitalize()] = f"Real {value:.0f}; simulated {middle:.0f}, from {low:.0f} to {high:.0f}"
    record("realism", figures)

    figure = Figure(figsize=(12, 8), layout="constrained")
    for row, (title, seen) in zip(
        figure.subplots(3, 6), [("real", real), *(("simulated", s) for s in sites)]
    ):
        for axes, index in zip(row, np.linspace(0, len(seen) - 1, len(row)).astype(int)):
            axes.imshow(seen[index].radar_map[0], origin="lower", vmin=0, vmax=50, extent=(-2, 2, 0, 4.8))
            axes.set(title=title, xlabel="m/s", ylabel="m")
    figure.savefig(picture_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
