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
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from radard.common.progress import with_progress
from radard.dsp.grid import STEP_S
from radard.model.bundle import load_bundle
from radard.sim.motion.capture import MotionLibrary
from radard.training.cache import digest, digest_of_code, open_cache
from radard.training.room_state.export import Step, export_into, import_from
from radard.training.room_state.fit import fit
from radard.training.room_state.mounting import MountingNet
from radard.training.room_state.network import RoomStateNet
from radard.training.room_state.pool import Pool, Reader
from radard.training.room_state.streams import Streams

# For the mounting's network: its share of the steps, and its short visits for each day.
MOUNTING_SHARE, WALKS_A_DAY = 0.4, 2
# So that new days don't wipe out the old, the pace is less, and the weights go only part of the way.
GOING_ON_PACE, GOING_ON_SHARE = 0.4, 0.5


def _filled(pool: Pool, wanted: range, library: MotionLibrary | None) -> list[Reader]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        added = workers.map(partial(pool.add, library=library), wanted, chunksize=8)
        list(with_progress(added, "Simulating", len(wanted)))
    return pool.readers(wanted)


@click.command(help=__doc__)
@click.argument("bundle", type=Path)
@click.option("--days", type=click.IntRange(1), required=True, help="Of about six minutes each.")
@click.option("--steps", type=click.IntRange(1), required=True)
@click.option("--go-on", is_flag=True, help="From the bundle's own weights, on days that they have not met.")
@click.option("--motion", type=Path, help="Motion capture to mix in.")
@click.option("--cache", type=Path)
def main(bundle: Path, days: int, steps: int, go_on: bool, motion: Path | None, cache: Path | None) -> None:
    target, library = load_bundle(bundle), MotionLibrary(motion, "train") if motion else None
    torch.manual_seed(0)
    step = import_from(target) if go_on else Step(RoomStateNet(), MountingNet())
    so_far = target.manifest.trained_on["room_state"] if go_on else {"days": 0, "hours": 0, "steps": 0}
    wanted = range(so_far["days"], so_far["days"] + days)
    folder = open_cache(cache) / digest(digest_of_code("sim"), digest_of_code("dsp"), bool(motion))
    long_days = _filled(Pool(folder), wanted, library)
    wanted_walks = range(WALKS_A_DAY * wanted.start, WALKS_A_DAY * wanted.stop)
    walks, rng = _filled(Pool(folder, of_walks=True), wanted_walks, library), np.random.default_rng()
    name = digest(digest_of_code("training/room_state"), days, steps, go_on and target.id)
    earlier = parameters_to_vector(step.people.parameters()).detach()
    fit(step.people, Streams(long_days, rng), steps, folder / f"{name}.pt", GOING_ON_PACE if go_on else 1)
    if go_on:
        later = parameters_to_vector(step.people.parameters()).detach()
        vector_to_parameters(earlier.lerp(later, GOING_ON_SHARE), step.people.parameters())
    moving = Streams(long_days + walks, rng, of_mountings=True)
    fit(step.mounting, moving, math.ceil(steps * MOUNTING_SHARE), folder / f"{name}-mounting.pt")
    hours = round(sum(len(read().profiles) for read in long_days) * STEP_S / 3600)
    totals = {key: so_far[key] + more for key, more in {"days": days, "hours": hours, "steps": steps}.items()}
    written = export_into(target, step, long_days[0](), {"data": "simulated", **totals})
    click.echo(f"Wrote model {written.id} to {bundle}")


if __name__ == "__main__":
    main()
