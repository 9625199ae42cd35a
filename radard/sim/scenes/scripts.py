"""Whole visits to the bathroom, by name."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Callable

import numpy as np

from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.sim.motion import chores, floor
from radard.sim.motion.activities import BEND_STYLES, OTHERS, do, spots_at, stroll
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.curves import sample_count
from radard.sim.motion.descents import descend
from radard.sim.motion.person import Person
from radard.sim.motion.pets import pet_visit
from radard.sim.motion.postures import bent, lying
from radard.sim.motion.room import Room, Spot
from radard.sim.motion.stage import Stage
from radard.sim.motion.truth import finish, with_bystander
from radard.sim.motion.visit import Visit
from radard.sim.scenes.assorted import assorted_visit
from radard.sim.scenes.falls import DESCENTS, FALL_KINDS, PAIR_FALL, STRANGE_FALL, fall_visit, go_down
from radard.sim.scenes.ordinary import (
    attended_visit,
    brief_visit,
    companion,
    held_bend_visit,
    helped_visit,
    ordinary_visit,
    pacing_visit,
    seat_visit,
    still_on_toilet_visit,
    wheelchair_visit,
)

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

ATTEMPTS = 6  # a tall body can sprawl wider than a small room; another motion clip may not
GROOMING = ("face", "teeth", "hair", "dress")
# The least and most seconds of each thing that is not a person down.
HARD_CASES = {
    "crouch": (25, 35),
    "bend": (25, 35),
    "kneel": (10, 30),
    "still_on_toilet": (20, 40),
    "stumble": (1, 3),
    "towel": (2, 18),
    "shower": (15, 30),
}


def make_visit(
    script: str,
    room: Room,
    person: Person,
    rng: np.random.Generator,
    library: MotionLibrary | None = None,
    duration_s: float | None = None,
    at_m: tuple[float, float] | None = None,
    floor_s: float | None = None,
) -> Visit:
    """Act out one of SCRIPTS. `duration_s` is a wish: nothing is cut short to meet it.

    Without a library all motion is keyframed. `at_m` is where the chest lands in a fall on the open floor,
    and `floor_s` how long it stays there.
    """
    if script not in SCRIPTS:
        raise InputError(f"Unknown script {script!r}; choose from {', '.join(SCRIPTS)}.")
    name, _, kind = script.partition(":")
    if name == "fall":
        return act_out(
            lambda stage: fall_visit(stage, duration_s or 52, kind or None, at_m, floor_s),
            room,
            person,
            rng,
            library,
        )
    act, usual_s = _SCRIPTS[script]
    return act_out(lambda stage: act(stage, duration_s or usual_s), room, person, rng, library)


def act_out(
    act: Callable[[Stage], Visit],
    room: Room,
    person: Person,
    rng: np.random.Generator,
    library: MotionLibrary | None,
) -> Visit:
    for _ in range(ATTEMPTS):
        stage = Stage(room, person, rng, library)
        visit = act(stage)
        if stage.overhang_m < 0.005:
            break
    return replace(visit, seed=int(rng.integers(2**31)))


def _demo(stage: Stage, duration_s: float) -> Visit:
    """The same story at the same pace for everybody, without capture or MuJoCo."""
    stage.person, stage.library = replace(stage.person, tempo=1.0, walk_m_s=0.75), None
    stage.wait(3)
    do(stage, "face", 5, place="basin")
    motion = stage.new_motion()
    descend(motion, "slip")
    down_s = motion.now_s
    floor.lie(motion, max(duration_s - 35, 15), still_first_s=10)
    floor.get_up(motion)
    chores.stand_about(motion, 4)
    places = [(x_m, y_m) for y_m in (1.9, 1.7, 2.1, 1.55) for x_m in (0, -0.3, 0.3, -0.6, 0.6)]
    headings_rad = np.linspace(-math.pi, math.pi, 24, endpoint=False)
    stage.perform(motion, [Spot(*place, h) for place in places for h in headings_rad], anchor_s=down_s)
    stage.leave()
    stage.wait(3)
    return finish(stage)


def _daily(stage: Stage, duration_s: float) -> Visit:
    rng = stage.rng
    stage.wait(rng.uniform(3, 8))
    agenda: list[str] = []
    while True:
        agenda = agenda or list(rng.permutation([*GROOMING, "toilet", "stroll", *rng.choice(OTHERS, 3)]))
        name = agenda.pop()
        if name == "stroll":
            stroll(stage)
        else:
            do(stage, name, min(rng.uniform(3, 9) if name in OTHERS else rng.uniform(7, 20), duration_s / 4))
        if stage.now_s > duration_s - 20:
            break
    stage.leave()
    stage.wait(rng.uniform(5, 10))
    return finish(stage)


def _long_stay(stage: Stage, duration_s: float) -> Visit:
    return _daily(stage, duration_s + 20)


def _balanced(stage: Stage, duration_s: float) -> Visit:
    """Whole rounds of every label. Transitions are short, so they come more than once a round."""
    rng = stage.rng
    stage.wait(rng.uniform(3, 8))
    descents = ["descent"] * (2 if stage.person.tempo > 0.7 else 1)
    for _ in range(max(1, round(duration_s / 120))):
        for name in rng.permutation([*GROOMING, "toilet", "toilet", *descents, rng.choice(OTHERS)]):
            stays = rng.random() < 0.65  # or walking would outweigh everything else
            if name == "descent":
                kind = str(rng.choice([*DESCENTS, "lie_down", "lie_down"]))
                go_down(stage, kind, rng.uniform(3, 7), "here" if stays else "anywhere")
            else:
                lasts_s = rng.uniform(5.5, 9) if name in GROOMING else rng.uniform(2.5, 5.5)
                do(stage, name, lasts_s, place="here" if stays else None)
            if rng.random() < 0.05:
                stroll(stage)
    stage.leave()
    stage.wait(rng.uniform(3, 5))
    return finish(stage)


def _toilet(stage: Stage, duration_s: float) -> Visit:
    """Sits down again and again, with chores in between."""
    rng = stage.rng
    stage.wait(rng.uniform(3, 5))
    while True:
        place = str(rng.choice(["toilet", "here", "anywhere"]))
        do(stage, "toilet", rng.uniform(3, 16), place, captured=rng.random() < 0.4)  # capture is all brief
        if stage.now_s > duration_s - 25:
            break
        for name in rng.choice(["dress", "stand", "dry", *OTHERS], 2):
            do(stage, str(name), rng.uniform(3, 10), place="here")
    stage.leave()
    stage.wait(3)
    return finish(stage)


def _hard(stage: Stage, duration_s: float) -> Visit:
    rng, company = (
        stage.rng,
        stage.rng.choice(["nobody", "person", "dog", "dog_first"], p=[0.3, 0.3, 0.2, 0.2]),
    )
    enters_s = rng.uniform(3, 8)
    stage.wait(enters_s + (min(40, duration_s / 4) if company == "dog_first" else 0))
    inside_s = stage.now_s
    agenda: list[str] = []
    while stage.now_s == inside_s or stage.now_s < duration_s - 50:
        agenda = agenda or list(rng.permutation(list(HARD_CASES)))
        name = str(agenda.pop())
        stage.mark(
            "hard_case", name, do(stage, name, rng.uniform(*HARD_CASES[name]), captured=name == "stumble")
        )
        if rng.random() < 0.3:
            do(stage, str(rng.choice(OTHERS)), rng.uniform(3, 8))
    stage.leave()
    left_s = stage.now_s
    others = [companion(stage, rng.uniform(inside_s, left_s * 0.6), 3)] if company == "person" else []
    stage.wait(max([left_s, *(other.now_s for other in others)]) - left_s + 35)
    visit = finish(stage, *others)
    if company not in ("dog", "dog_first"):
        return visit
    comes_s = enters_s if company == "dog_first" else rng.uniform(enters_s, left_s / 2)
    gone_s = min(comes_s + rng.uniform(35, 70), left_s)
    dog = pet_visit("dog", stage.room, rng, stage.library, len(stage.labels), comes_s, gone_s, False)
    return with_bystander(visit, "dog", dog)


def _dog_asleep(stage: Stage, duration_s: float) -> Visit:
    samples, enters_s = sample_count(duration_s), stage.rng.uniform(3, 8)
    dog = pet_visit("dog", stage.room, stage.rng, stage.library, samples, enters_s, None, True)
    return with_bystander(_empty(stage, duration_s), "dog_asleep", dog)


def _still(stage: Stage, duration_s: float, apnoea: bool = False) -> Visit:
    """`duration_s` is the time without movement. Breathing can only stop in somebody who is seated."""
    stage.person = replace(stage.person, standing_sway_m=stage.person.seated_sway_m)  # propped up
    rng, motion = stage.rng, stage.new_motion()
    stage.wait(rng.uniform(3, 8))
    if apnoea or rng.random() < 0.7:
        chores.rest(motion, chores.sit_down(motion), rng.uniform(3, 8))
        place = "toilet"
    else:
        motion.move("OTHER", 1.5, motion.varied(motion.pick(motion.standing, bent(0.4))))
        place = "basin"
    stage.perform(motion, spots_at(stage, place))
    if apnoea:
        stage.silent_s = stage.now_s + rng.uniform(0.03, 0.2) * duration_s, math.inf
    stage.wait(duration_s)
    return finish(stage)


def _already_down(stage: Stage, duration_s: float) -> Visit:
    motion = stage.new_motion()
    motion.pose = lying(stage.rng.uniform(-math.pi, math.pi), stage.rng.random())
    motion.hold("FLOOR", duration_s)
    stage.perform(motion, walk_there=False)
    return finish(stage)


def _empty(stage: Stage, duration_s: float) -> Visit:
    duration_s = sample_count(duration_s) / RATE_HZ
    return Visit(duration_s, (), (Segment(0.0, duration_s, "EMPTY"),))


_SCRIPTS: dict[str, tuple[Callable[[Stage, float], Visit], float]] = {
    "demo": (_demo, 50),
    "daily": (_daily, 120),
    "balanced": (_balanced, 120),
    "toilet": (_toilet, 60),
    "assorted": (assorted_visit, 90),
    "hard": (_hard, 180),
    "ordinary": (ordinary_visit, 45),
    "wheelchair": (wheelchair_visit, 45),
    "bend": (held_bend_visit, 20),
    **{f"bend:{style}": (partial(held_bend_visit, style=style), 20) for style in BEND_STYLES},
    "still:toilet": (still_on_toilet_visit, 120),
    "still:silent": (partial(still_on_toilet_visit, is_silent=True), 120),
    **{seat: (partial(seat_visit, seat=seat), 50) for seat in ("chair", "shower_chair", "stool", "bed")},
    "helped": (helped_visit, 40),
    "attended": (attended_visit, 40),
    "pacing": (pacing_visit, 40),
    "brief": (brief_visit, 8),
    "dog_asleep": (_dog_asleep, 150),
    "still": (_still, 660),
    "still:apnoea": (lambda stage, duration_s: _still(stage, duration_s, apnoea=True), 660),
    "long_stay": (_long_stay, 47 * 60),
    "already_down": (_already_down, 75),
    "empty": (_empty, 60),
}
SCRIPTS = (*_SCRIPTS, "fall", *(f"fall:{kind}" for kind in (*FALL_KINDS, STRANGE_FALL, PAIR_FALL)))
