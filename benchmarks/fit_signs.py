"""Fits the weights in radard/alerts/odds.py to simulated visits of the training people, and prints them.

Usage: python -m benchmarks.fit_signs MOTION_FOLDER [SCENES]

A fall counts as caught if any look within 15 s of the floor is sure, and a stretch without one as a false
alarm if any look in it is. So the loss is of the highest odds in each such group. No weight may be negative:
physics says which way each sign points, and the data only how much.
"""

import math
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from radard.alerts import descents, odds, signs
from radard.alerts.falls import HISTORY_S, LOOK_EVERY_S
from radard.alerts.history import TrackHistory
from radard.dsp.front_end import FrontEnd
from radard.sim.motion.capture import MotionLibrary
from radard.training.alarm_scores import GTU_WITHIN_S, LYD_WITHIN_S
from radard.training.alarm_suite import in_view
from radard.training.simulated import FIRST_PERSON, scene_and_frames

SCALES = {"LYING": odds.LYING, "LANDED_BESIDE": odds.LANDED_BESIDE, "DROPPING": odds.DROPPING}
IF_IT_VANISHED = "any drop"  # few simulated bodies vanish, so every fall also stands for one that does
QUIET_STRETCH_S = 20
FALSE_ALARM_COST = 3.0
SHARPNESS = 2.0  # of the soft maximum
RIDGE = 0.03


def looks(tracks):
    """The scale, the time of the alarm and the signs of everything that could raise one."""
    history, drops, looked_s, seen_s = TrackHistory(HISTORY_S), [], -math.inf, -math.inf
    for track in tracks:
        now_s = track.t_s
        if now_s - seen_s >= descents.VANISHED_S:
            yield from (("DROPPING", now_s, values) for values in drops)
            drops = []
        if not history.add(track, now_s) or now_s - looked_s < LOOK_EVERY_S:
            continue
        looked_s = now_s
        for name, measure in (("LYING", signs.lying), ("LANDED_BESIDE", signs.landed_beside)):
            if seen := measure(history, now_s):
                yield name, now_s, seen.values
        if seen := signs.dropping(history, now_s):
            drops, seen_s = [*drops, seen.values], now_s
            yield IF_IT_VANISHED, now_s, seen.values
        elif (height_m := descents.height_in_sight_m(history, now_s)) is not None:
            drops, seen_s = drops if height_m <= descents.STILL_LOW_M else [], now_s


def grouped(seen, falls, is_in_view):
    """Whether each group of looks is of a fall, and its looks."""
    groups = defaultdict(list)
    for name, t_s, values in seen:
        during = [f for f in falls if f.start_s <= t_s <= (f.standing_s or math.inf) + GTU_WITHIN_S]
        if not during:
            if name != IF_IT_VANISHED:
                groups[False, t_s // QUIET_STRETCH_S].append((name, values))
            continue
        fall = during[-1]
        due_s = fall.floor_s + LYD_WITHIN_S
        if name == IF_IT_VANISHED:
            if t_s <= fall.floor_s + 2:
                groups[True, fall.start_s].append(("DROPPING", values))
        elif is_in_view and t_s <= due_s <= (fall.rising_s or math.inf):
            groups[True, due_s].append((name, values))
    return [(is_fall, group) for (is_fall, _), group in groups.items()]


def groups_of(library, person):
    script, scene, frames = scene_and_frames("train", library, person)
    site = scene.site
    front_end = FrontEnd(site.profile, site.declared)
    if script == "already_down" or site.placement.quarter_turns or not front_end.has_angles:
        return []
    tracks = (observation.track for frame in frames for observation in front_end.push(frame))
    return grouped(looks(tracks), scene.visit.descents, in_view(scene))


def row(scales, name, values):
    """A column for each scale's base and for each of its signs."""
    return np.concatenate(
        [[1, *s.shares(values)] if each == name else np.zeros(1 + len(s.signs)) for each, s in scales.items()]
    )


def fit(groups, scales):
    rows = np.array([row(scales, *look) for _, group in groups for look in group])
    sizes = np.array([len(group) for _, group in groups])
    starts, is_fall = np.cumsum(sizes) - sizes, np.array([is_fall for is_fall, _ in groups])
    side, cost = np.where(is_fall, -1, 1), np.where(is_fall, 1, FALSE_ALARM_COST)
    is_sign = np.concatenate([[False] + [True] * len(scale.signs) for scale in scales.values()])

    def loss_and_gradient(weights):
        scores = rows @ weights
        pull = np.exp(SHARPNESS * (scores - np.maximum.reduceat(scores, starts).repeat(sizes)))
        pull /= np.add.reduceat(pull, starts).repeat(sizes)
        highest = np.add.reduceat(pull * scores, starts)
        slope = (cost * side * expit(side * highest)).repeat(sizes)
        slope *= pull * (1 + SHARPNESS * (scores - highest.repeat(sizes)))
        loss = cost @ np.logaddexp(0, side * highest) + RIDGE * (weights**2 @ is_sign)
        return loss, rows.T @ slope + 2 * RIDGE * weights * is_sign

    bounds = [(0 if each else None, None) for each in is_sign]
    weights = iter(minimize(loss_and_gradient, np.where(is_sign, 1.0, -5.0), jac=True, bounds=bounds).x)
    return {
        name: odds.Scale(
            round(float(next(weights)), 1),
            {sign: (*ends, round(float(next(weights)), 1)) for sign, (*ends, _) in scale.signs.items()},
        )
        for name, scale in scales.items()
    }


def main(motion, scenes=1200):
    people = range(FIRST_PERSON["train"], FIRST_PERSON["train"] + int(scenes))
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(groups_of, MotionLibrary(Path(motion), "train")), people, chunksize=20)
        groups = [group for each in found for group in each]
    for name, scale in fit(groups, SCALES).items():
        print(f"{name} = Scale({scale.base}, {scale.signs})")


if __name__ == "__main__":
    main(*sys.argv[1:])
