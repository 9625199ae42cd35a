"""What five alarms marked as false do for a simulated room's later false alarms, and to its falls."""

import argparse
import itertools
import json
import shutil
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.figures import against, record
from benchmarks.troubled_rooms import Device, TroubledRoom, alarms_at_all, frames_of, mark_false_alarms
from radard.alerts.incidents import SOMEBODY_IS_DOWN
from radard.common.atomic import write_atomically
from radard.common.errors import InputError
from radard.evaluation.alarm_outcomes import IN_TIME_S, delay_s
from radard.model.bundle import load_bundle
from radard.service.clips.clip import is_clip
from radard.training.cache import digest, digest_of_code, open_cache
from radard.training.teaching.job import teach

LATER_DAYS, FIRST_LATER = 8, 100  # of the habit, and as many with a fall
# Results from the lower test rooms have been looked at, so those rooms test nothing.
FIRST_ROOMS = {"strange_development": 0, "strange_test": 200}


def kept(path, work):
    """So that a stopped run goes on where it was."""
    if not path.exists():
        write_atomically(path, json.dumps(work()).encode())
    return json.loads(path.read_text())


def marked_state(room, clips):
    shutil.rmtree(clips, ignore_errors=True)
    saved = alarms_at_all(room, load_bundle()) and mark_false_alarms(room, load_bundle(), clips)
    if not saved:
        shutil.rmtree(clips, ignore_errors=True)
    return saved or None


def taught_and_tried(room, saved, clips, cache):
    started_s, out, refusal = time.process_time(), clips.with_suffix(".model"), None
    try:
        teach(sorted(filter(is_clip, clips.iterdir())), load_bundle(), out, cache)
    except InputError as error:
        out, refusal = None, str(error)
    result = {"habit": room.habit_name, "refusal": refusal, "teaching_s": time.process_time() - started_s}
    taught = load_bundle(out)
    return {
        **result,
        **taught.manifest.trained_on.get("lesson", {}),
        **later_days(room, saved, clips, taught),
    }


def later_days(room, saved, clips, taught):
    """Each pair is of the shipped bundle, and of the one that the room runs afterwards."""
    site, no_clips = room.household.site, clips.with_suffix(".none")
    devices = [Device(site, bundle, no_clips, saved=saved) for bundle in (load_bundle(), taught)]

    def heard_in(day):
        frames = list(frames_of(day))
        return [device.play(frames) for device in devices]

    false_alarms, delays_s = [0, 0], []
    for index in range(LATER_DAYS):
        days = heard_in(room.habit_day(FIRST_LATER + index)), heard_in(room.empty_day(index))
        for side, device in enumerate(devices):
            alarms = sum(kind in SOMEBODY_IS_DOWN for day in days for _, kind in day[side].alarms)
            false_alarms[side] += alarms or device.sees_somebody  # which would end in NO_MOVEMENT
        day = room.fall_day(index)
        delays_s.append([delay_s(day.visit.descents[0], heard) for heard in heard_in(day)])
    for device in devices:
        device.stop()
    return {"false_alarms": false_alarms, "delays_s": np.round(delays_s, 1).tolist()}


def figures_of(results):
    before, after = (sum(each["false_alarms"][side] for each in results) for side in (0, 1))
    halved = sum(2 * each["false_alarms"][1] <= each["false_alarms"][0] for each in results)
    delays_s = [pair for each in results for pair in each["delays_s"]]
    in_time = [sum(pair[side] <= IN_TIME_S for pair in delays_s) for side in (0, 1)]
    lost = sum(old_s <= IN_TIME_S < new_s for old_s, new_s in delays_s)
    added_s = [new_s - old_s for old_s, new_s in delays_s if max(old_s, new_s) <= IN_TIME_S]
    habits = Counter(each["habit"] for each in results).most_common()
    return {
        "Rooms, by their habit": ", ".join(f"{count} {name}" for name, count in habits),
        "Rooms offered a bundle": f"{sum(not each['refusal'] for each in results)} of {len(results)}",
        "Later false alarms": against(f"{before} → {after}", "half", 2 * after <= before),
        "Rooms in which they halved": f"{halved} of {len(results)}",
        "Later falls that alarm within 45 s": f"{in_time[0]} → {in_time[1]}, of {len(delays_s)}",
        "Falls that only the shipped network alarms for in time": against(lost, "none", not lost),
        "Median delay that the lesson adds": f"{median(added_s):.1f} s",
        "Longest delay that the lesson adds": f"{max(added_s):.1f} s",
        "Median CPU time to teach a room": f"{median(each['teaching_s'] for each in results):.0f} s",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--set", choices=FIRST_ROOMS, default="strange_test")
    parser.add_argument("--rooms", type=int, default=20)
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    cache = open_cache(options.cache)
    folder = cache / f"troubled-{options.set}-{digest(load_bundle().id, digest_of_code('sim'))}"
    folder.mkdir(exist_ok=True)
    code, results = digest(*map(digest_of_code, ("training", "decisions"))), []
    first = FIRST_ROOMS[options.set]
    for number in itertools.count(first):
        room, clips = TroubledRoom(options.set, number, options.motion), folder / str(number)
        if saved := kept(clips.with_suffix(".json"), partial(marked_state, room, clips)):
            tried = partial(taught_and_tried, room, saved, clips, cache)
            results.append(kept(folder / f"{number}-{code}.json", tried))
            print(number, results[-1], flush=True)
        if len(results) == options.rooms:
            break
    figures = {"Rooms tried to find them": str(number + 1 - first), **figures_of(results)}
    if options.set == "strange_test":
        record("teaching", figures)
    else:
        print(figures)


if __name__ == "__main__":
    main()
