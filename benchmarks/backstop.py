"""`make backstop-figures`: long lies that the backstop finds, and long sits that it takes for one."""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.figures import against, record
from benchmarks.results_page import cell
from radard.common.progress import with_progress
from radard.config import Config
from radard.decisions.backstop import Backstop, leading_echoes
from radard.decisions.places import Places
from radard.decisions.site_plan import open_watch
from radard.evaluation.alarm_suite import library_of
from radard.evaluation.day_truth import DayTruth
from radard.evaluation.intervals import share
from radard.model.bundle import load_bundle
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.scenes.day import Plan, act_day
from radard.sim.scenes.household import draw_household
from radard.sim.scenes.installations import LONG_LIE_S, LONG_LIES, SETS
from radard.training.room_state.pool import as_it_reads, profiles_of

ROOMS, TARGET = 100, 0.9
WITHIN_S, EARLY_S = 300.0, 5.0  # the network may alarm during a slow descent
SITS = ("still:toilet", "chair", "still:toilet", "shower_chair")


def alarms(set_name, motion, lies, number):
    """Alone, as typed and as it hangs; then by any witness of the daemon. None for a lie out of view."""
    rng = np.random.default_rng([zlib.crc32(f"backstop {set_name}".encode()), number])
    household = draw_household(rng, SETS[set_name].conditions, DEFAULT_PROFILE)
    site, library = household.site, library_of(motion, SETS[set_name].motion_split)
    # After an empty minute, the backstop must see the person come in.
    plan = Plan(str(rng.choice(LONG_LIES)), household.resident, 60, floor_s=LONG_LIE_S)
    plan = plan if lies else Plan(SITS[number % len(SITS)], household.resident, 5, WITHIN_S)
    day = act_day(site, [plan], 1, rng, library, pets=household.pets)
    (stay,) = DayTruth.of(day).stays
    if lies and not stay.in_view[0]:
        return None
    from_s = stay.descents[0].floor_s if lies else stay.enters_s
    maps = [(t_s, rows) for t_s, rows in zip(*profiles_of(day)) if t_s < from_s + WITHIN_S]
    seen = [(t_s, leading_echoes(rows)) for t_s, rows in maps]
    alone = [
        any(backstop.step(*echoes, placement, Places()) and t_s > from_s for t_s, echoes in seen)
        for backstop, placement in ((Backstop(), site.declared), (Backstop(), as_it_reads(site)))
    ]
    watch = open_watch(Config(), load_bundle(), site.declared, DEFAULT_PROFILE)
    changes = (change for t_s, rows in maps for change in watch.on_map(rows, t_s) if t_s > from_s - EARLY_S)
    return [*alone, any(change.is_down for change in changes)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--set", choices=SETS, default="test")
    parser.add_argument("--jobs", type=int)
    options, figures = parser.parse_args(), {}
    for lies, name in ((True, "LYD of somebody who lies"), (False, "False LYD of somebody who sits")):
        with ProcessPoolExecutor(options.jobs) as pool:
            played = pool.map(partial(alarms, options.set, options.motion, lies), range(ROOMS))
            typed, true, as_it_runs = map(share, zip(*filter(None, with_progress(played, "Playing", ROOMS))))
        is_met = typed["count"] >= TARGET * typed["of"]
        figures[name] = against(cell(typed), f"{TARGET:.0%}", is_met) if lies else cell(typed)
        figures[f"{name}, under the true mounting"] = cell(true)
        figures[f"{name}, by the network and the backstop together"] = cell(as_it_runs)
    record("backstop", {"Rooms": f"Like the {options.set} set's", **figures})


if __name__ == "__main__":
    main()
