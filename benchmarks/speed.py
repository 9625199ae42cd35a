"""`make speed`: a window against the study's layout, and each command on a small input and a large one."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.figures import against, record
from radard.library import open_pipeline
from radard.sim.echoes.render import render
from radard.sim.scenes.day import act_day
from radard.sim.scenes.scene import make_scene

READER = "import radard.sensor.reader_child, radard.sensor.spi; print(open('/proc/self/status').read())"


def radard(*arguments, folder=None):
    command = [sys.executable, "-m", "radard", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def window_figures():
    runs = [json.loads(radard("bench", "--study", "--backend", "cpu", "--json")) for _ in range(3)]
    report = sorted(runs, key=lambda run: run["study"]["whole"]["times_radard"])[1]
    cpu, (whole, cached) = report["backends"]["cpu"], report["study"].values()
    *stages, total = (stage["p50"] for stage in cpu["cpu_ms"].values())
    latency, daemon = cpu["latency_ms"]["total"], cpu["daemon"]
    status = subprocess.check_output([sys.executable, "-I", "-c", READER], text=True)
    memory_mb = daemon["peak_memory_mb"] + int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def ratio(layout, target):
        text = f"{layout['cpu_ms']['p50']:.0f} ms, {layout['times_radard']:g} times radard's"
        return against(text, f"{target} times", layout["times_radard"] >= target)

    return {
        "CPU time of a window, p50, in the middle run of three": f"{total:.2f} ms",
        "Of that: front end, backbone, head, and the rest": ", ".join(f"{ms:.2f}" for ms in stages),
        "The study's layout": ratio(whole, 80),
        "The same with cached features": ratio(cached, 20),
        "Last frame to message, p50 and p99": against(
            f"{latency['p50']:.2f} and {latency['p99']:.2f} ms", "p50 of 0.74 ms", latency["p50"] <= 0.74
        ),
        "The daemon at 20 Hz": f"{daemon['cpu_percent']:.1f}% of a core",
        "Peak memory, with the reader's process": against(f"{memory_mb:.0f} MB", "150 MB", memory_mb < 150),
        "Start to first map": f"{daemon['start_s']:.1f} s",
    }


def empty_room_figures():
    """Mean CPU times. The rooms take turns second by second, so that other load weighs on both alike."""
    scene = make_scene("daily", 77, 77, duration_s=300)
    nobody = act_day(scene.site, [], scene.visit.duration_s, np.random.default_rng(77), pets=None).visit
    rooms = {True: render(scene.visit, scene.site), False: render(nobody, scene.site)}
    pipelines = {is_occupied: open_pipeline(scene.site.profile) for is_occupied in rooms}
    costs_s = {is_occupied: [] for is_occupied in rooms}
    for _ in range(int(scene.visit.duration_s)):
        for is_occupied, pipeline in pipelines.items():
            frames = list(islice(rooms[is_occupied], round(1 / scene.site.profile.frame_period_s)))
            start_s = time.process_time()
            for frame in frames:
                for message in pipeline.on_frame(frame, frame.t_s):
                    message.to_json()
            if pipeline.present == is_occupied:
                costs_s[is_occupied].append(time.process_time() - start_s)
    share = np.mean(costs_s[False]) / np.mean(costs_s[True])
    return {
        "CPU time in an empty room, against an occupied one": against(f"{share:.0%}", "33%", share <= 1 / 3)
    }


def command_figures(folder):
    def seconds(*arguments):
        start_s = time.monotonic()
        radard(*arguments, folder=folder)
        return f"{time.monotonic() - start_s:.1f} s"

    def both(name, *more):
        return " and ".join(
            seconds(name, size, *(each.format(size) for each in more)) for size in ("1", "10")
        )

    figures = {"`--help`": seconds("--help")}
    figures["`simulate`"] = both("simulate", "--script", "daily", "--minutes", "{}", "--seed", "77")
    figures["`replay`"], figures["`inspect`"] = both("replay"), both("inspect")
    figures["`evaluate`"] = both("evaluate", "--cache", "cache")
    figures["`train`, one epoch"] = both("train", "--epochs", "1", "--cache", "cache", "--out", "bundle-{}")
    radard("simulate", "routine", "--script", "routine", folder=folder)
    (folder / "config.yaml").write_text("state_dir: state")
    start_s = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "radard", "calibrate", "routine", "--config", "config.yaml"],
        cwd=folder,
        capture_output=True,
    )
    figures["`calibrate`, through its simulated five minutes"] = f"{time.monotonic() - start_s:.1f} s"
    figures["`demo --speed 20`"] = seconds("demo", "--speed", 20)
    return figures


with tempfile.TemporaryDirectory() as name:
    record("speed", {**window_figures(), **empty_room_figures(), **command_figures(Path(name))})
