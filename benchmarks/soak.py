"""Runs hours of frames through the daemon at full speed: memory, threads and files must stay flat."""

import sys
import tempfile
import time
from pathlib import Path

import click
import psutil

from benchmarks.figures import against, record
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.sensor.source import Frame
from radard.service.daemon import Daemon
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import Broker
from tests.support.daemon import PROFILE, site_config

MAX_GROWTH_MB = 5.0
FRAMES_AN_HOUR = round(3600 / PROFILE.frame_period_s)


class LoopedVisit:
    """A visit with a fall, over and over, which nobody ever acknowledges. It measures after each hour."""

    profile, board_id = PROFILE, None

    def __init__(self, hours):
        self.samples = []
        self._counts = [frame.counts for frame in iter(SimulatedSource(demo_scene()).read, None)]
        self._indices = iter(range(hours * FRAMES_AN_HOUR))

    def read(self):
        index = next(self._indices, None)
        if index is None:
            return None
        if (index + 1) % FRAMES_AN_HOUR == 0:
            self._measure()
        return Frame(index * PROFILE.frame_period_s, self._counts[index % len(self._counts)])

    def _measure(self):
        process = psutil.Process()
        files = []
        for _ in range(20):  # a save opens two or three for a moment
            files.append(process.num_fds())
            time.sleep(0.02)
        memory = process.memory_info()
        # Without the libraries' pages: the kernel takes idle ones back, which would hide a leak.
        memory_mb = round((memory.rss - memory.shared) / 1e6, 2)
        self.samples.append({"memory_mb": memory_mb, "threads": process.num_threads(), "files": min(files)})
        click.echo(f"hour {len(self.samples)}: {self.samples[-1]}", err=True)

    def close(self):
        pass


@click.command(help=__doc__)
@click.option("--hours", type=click.IntRange(2), default=48, show_default=True)
def main(hours):
    source = LoopedVisit(hours)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        config = site_config(Path(folder), broker.config, source={"type": "simulated", "speed": 1e9})
        ended_well = Daemon(config, source, Classifier(load_bundle())).run()
    memory_mb = [sample["memory_mb"] for sample in source.samples]
    growth_mb = round(max(memory_mb) - memory_mb[0], 2)
    threads, files = (sorted({sample[key] for sample in source.samples}) for key in ("threads", "files"))
    figures = {
        "Hours of frames": str(len(memory_mb)),
        "Growth of memory": against(
            f"{growth_mb} MB", f"under {MAX_GROWTH_MB:g} MB", growth_mb < MAX_GROWTH_MB
        ),
        "Threads; open files": "; ".join(" to ".join(map(str, each)) for each in (threads, files)),
    }
    record("soak", figures)
    if not (ended_well and growth_mb < MAX_GROWTH_MB and len(threads) == len(files) == 1):
        sys.exit("the soak failed")


if __name__ == "__main__":
    main()
