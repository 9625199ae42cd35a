"""Simulates the days that are missing, trains the room-state network on them, and puts it into a bundle."""

from __future__ import annotations

import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
import torch

from radard.common.progress import with_progress
from radard.dsp.grid import STEP_S
from radard.model.bundle import load_bundle
from radard.sim.motion.capture import MotionLibrary
from radard.training.cache import digest, digest_of_code, open_cache
from radard.training.room_state.export import export_into
from radard.training.room_state.fit import fit
from radard.training.room_state.network import MountingNet, RoomStateNet, Step
from radard.training.room_state.pool import Pool
from radard.training.room_state.streams import Streams


@click.command(help=__doc__)
@click.argument("bundle", type=Path)
@click.option("--days", type=click.IntRange(1), required=True, help="Of about five minutes each.")
@click.option("--steps", type=click.IntRange(1), required=True)
@click.option("--motion", type=Path, help="Motion capture to mix in.")
@click.option("--cache", type=Path)
def main(bundle: Path, days: int, steps: int, motion: Path | None, cache: Path | None) -> None:
    target, library = load_bundle(bundle), MotionLibrary(motion, "train") if motion else None
    pool = Pool(open_cache(cache) / digest(digest_of_code("sim"), digest_of_code("dsp"), bool(motion)))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        list(with_progress(workers.map(partial(pool.add, library=library), range(days)), "Simulating", days))
    numbers = [number for number in pool.numbers() if number < days]
    torch.manual_seed(0)
    name, rng = digest(digest_of_code("training/room_state"), days, steps), np.random.default_rng()
    people = fit(RoomStateNet(), Streams(pool, lambda: numbers, rng), steps, pool.folder / f"{name}.pt")
    walks = Streams(pool, lambda: numbers, rng, of_mountings=True)
    network = Step(
        people, fit(MountingNet(), walks, math.ceil(steps / 2), pool.folder / f"{name}-mounting.pt")
    )
    hours = sum(len(pool.read(number).profiles) for number in numbers) * STEP_S / 3600
    trained_on = {"data": "simulated", "days": len(numbers), "hours": round(hours), "steps": steps}
    click.echo(
        f"Wrote model {export_into(target, network, pool.read(numbers[0]), trained_on).id} to {bundle}"
    )


if __name__ == "__main__":
    main()
