"""`make backstop-figures`: long lies that the backstop alone finds, and what it raises over other days."""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.figures import against, record
from benchmarks.results_page import cell
from radard.common.progress import with_progress
from radard.decisions.backstop import Backstop, leading_echoes
from radard.decisions.places import Places
from radard.evaluation.alarm_suite import library_of
from radard.evaluation.day_truth import DayTruth
from radard.evaluation.intervals import share
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.scenes.day import Plan, act_day
from radard.sim.scenes.household import draw_household
from radard.sim.scenes.installations import LONG_LIE_S, LONG_LIES, SETS
from radard.training.room_state.pool import profiles_of

ROOMS, TARGET = 120, 0.9


def long_lie(set_name, motion, number):
    """After an empty minute, so that the backstop must see the person come in."""
    rng = np.random.default_rng([zlib.crc32(f"backstop {set_name}".encode()), number])
    household = draw_household(rng, SETS[set_name].conditions, DEFAULT_PROFILE)
    plan = Plan(str(rng.choice(LONG_LIES)), household.resident, 60, floor_s=LONG_LIE_S)
    library = library_of(motion, SETS[set_name].motion_split)
    return act_day(household.site, [plan], 1, rng, library, pets=household.pets)


def is_found(set_name, motion, number):
    """None where the person lies out of view."""
    day, backstop = long_lie(set_name, motion, number), Backstop()
    (stay,) = DayTruth.of(day).stays
    if not stay.in_view[0]:
        return None
    down_s = stay.descents[0].floor_s
    raised_s = [
        t_s
        for t_s, rows in zip(*profiles_of(day))
        if backstop.step(*leading_echoes(rows), day.site.declared, Places())
    ]
    return any(down_s < t_s < down_s + 300 for t_s in raised_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--set", choices=SETS, default="test")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        found = pool.map(partial(is_found, options.set, options.motion), range(ROOMS))
        found = share([each for each in with_progress(found, "Playing", ROOMS) if each is not None])
    is_met = found["count"] >= TARGET * found["of"]
    name = f"LYD within five minutes, in the {options.set} set's rooms"
    record("backstop", {name: against(cell(found), f"{TARGET:.0%}", is_met)})


if __name__ == "__main__":
    main()
