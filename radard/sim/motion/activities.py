"""Ordinary activities by name: where in the room each is done, and whether capture can stand in for it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Callable

from radard.recordings.labels import LABELS
from radard.sim.motion import chores, grooming, postures, seats
from radard.sim.motion.clip import Clip
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.room import Spot, draw_wall_spot
from radard.sim.motion.stage import Stage, draw_spots


@dataclass(frozen=True)
class Activity:
    act: Callable[[MotionClip, float], None]
    places: tuple[str, ...] = ("anywhere",)  # or here, basin, toilet, shower, wall
    captured_kind: str | None = None


def _sit_on(heights_m: tuple[float, float], motion: MotionClip, duration_s: float) -> None:
    seats.use_seat(motion, motion.rng.uniform(*heights_m), duration_s)


ACTIVITIES = {
    "face": Activity(grooming.wash_face, ("basin", "basin", "basin", "anywhere")),
    "teeth": Activity(grooming.brush_teeth, ("basin", "basin", "anywhere"), "teeth"),
    "hair": Activity(grooming.comb_hair, ("basin", "here", "anywhere"), "hair"),
    "dress": Activity(grooming.dress, ("here", "anywhere"), "dress"),
    "toilet": Activity(chores.use_toilet, ("toilet",), "sit"),
    "still_on_toilet": Activity(
        lambda motion, duration_s: chores.use_toilet(motion, duration_s, True), ("toilet",)
    ),
    "stand": Activity(chores.stand_about, ("here", "anywhere"), "idle"),
    "reach": Activity(chores.reach, ("basin", "here", "anywhere")),
    "wipe": Activity(chores.wipe, ("basin", "anywhere"), "clean"),
    "dry": Activity(chores.wash_body, ("here", "anywhere"), "groom"),
    "shower": Activity(chores.wash_body, ("shower",), "groom"),
    "bend": Activity(chores.bend, captured_kind="bend"),
    "crouch": Activity(chores.crouch, captured_kind="crouch"),
    "kneel": Activity(chores.kneel),
    "stumble": Activity(chores.stumble, captured_kind="stumble"),
    "towel": Activity(chores.drop_towel),
    "chair": Activity(partial(_sit_on, seats.CHAIR_M), ("wall", "wall", "anywhere")),
    "shower_chair": Activity(partial(_sit_on, seats.CHAIR_M), ("shower",)),
    "any_seat": Activity(seats.use_any_seat, ("toilet", "wall", "anywhere")),
    "seated_grooming": Activity(seats.groom_seated, ("toilet", "wall", "anywhere")),
    "bed": Activity(
        lambda motion, duration_s: seats.lie_on_bed(motion, motion.rng.uniform(0.42, 0.7), duration_s)
    ),
    "stool": Activity(partial(_sit_on, seats.STOOL_M), ("wall", "shower", "anywhere")),
}
OTHERS = ("stand", "reach", "wipe", "dry", "bend", "crouch", "kneel")
BENDS = {
    "hips": chores.bend,
    "squat": chores.crouch,
    "kneel": chores.kneel,
    "all_fours": chores.go_on_all_fours,
    "from_toilet": chores.reach_from_toilet,
}
BEND_STYLES = (*BENDS, "captured")


def do(stage: Stage, name: str, duration_s: float, place: str | None = None, captured: bool = True) -> float:
    """Go to where the activity belongs and do it for about `duration_s`. Returns when it began."""
    activity, motion = ACTIVITIES[name], stage.new_motion()
    kind = activity.captured_kind if captured else None
    if kind is None or not _play_captured(motion, kind, duration_s):
        activity.act(motion, duration_s)
    other_hand = stage.rng.random() < 0.1
    spots = spots_at(stage, place or motion.pick(*activity.places))
    return stage.perform(motion, spots, mirror=stage.person.left_handed != other_hand)


def hold_bend(stage: Stage, style: str, hold_s: float) -> None:
    """Go down towards the floor in one of BEND_STYLES, keep motionless there, and rise."""
    motion = stage.new_motion()
    clip = motion.draw_captured(motion.pick("bend", "crouch"), 1.0) if style == "captured" else None
    if clip is not None:
        _play_and_stand(motion, clip.held_at_its_lowest(max(hold_s, 0.1)))
    else:
        style = motion.pick("hips", "squat") if style == "captured" else style
        BENDS[style](motion, hold_s, True)
    start_s = stage.perform(motion, spots_at(stage, "toilet" if style == "from_toilet" else "anywhere"))
    stage.mark("hard_case", f"bend:{style}", start_s)


def stroll(stage: Stage) -> None:
    """Walk about for a few seconds."""
    motion = stage.new_motion()
    if _play_captured(motion, "walk", stage.rng.uniform(2, 4)):
        stage.perform(motion)
    else:
        stage.walk_to(*draw_spots(stage.room, stage.rng, int(stage.rng.integers(1, 4))))


def spots_at(stage: Stage, place: str) -> list[Spot]:
    """Where a motion clip may start, the first choice first."""
    room, rng = stage.room, stage.rng
    if place == "toilet":
        return [room.toilet.ahead(postures.SEAT_BEHIND_M * stage.person.scale)]
    if place == "basin":
        return [room.basin.ahead(-back_m) for back_m in (0, 0.1, 0.2, 0.3)]
    if place == "shower":
        return [room.shower.turned(angle_rad) for angle_rad in rng.uniform(-math.pi, math.pi, 16)]
    if place == "wall":  # side-on to it, or with the back to it
        turn_rad = rng.choice([-1, 0, 1]) * math.pi / 2
        return [draw_wall_spot(room, rng, rng.uniform(0.35, 0.7)).turned(turn_rad) for _ in range(24)]
    spots = draw_spots(room, rng, 120)
    if place == "here":  # or as near as there is space
        spots.sort(key=lambda spot: math.hypot(spot.x_m - stage.spot.x_m, spot.y_m - stage.spot.y_m))
        return [stage.spot, *spots] if stage.is_inside else spots
    return spots


def _play_captured(motion: MotionClip, kind: str, duration_s: float) -> bool:
    """Play a clip and end on the feet; False if none was drawn."""
    clip = motion.draw_captured(kind)
    if clip is None:
        return False
    if kind == "sit":
        seats.play_sitting(motion, clip)
    else:
        hold_s = duration_s - clip.duration_s
        if kind in ("bend", "crouch") and hold_s > 1:
            clip = clip.held_at_its_lowest(hold_s)
        _play_and_stand(motion, clip, most_s=max(duration_s, 2.0))
    return True


def _play_and_stand(motion: MotionClip, clip: Clip, most_s: float = math.inf) -> None:
    motion.play(clip, lead_in=clip.segments[0].label, most_s=most_s)
    rise_m = abs(motion.standing[2] - motion.value("pelvis")) + abs(motion.value("pitch")) / 2
    motion.move(LABELS[motion.labels[-1]], motion.paced(0.5, 0.8) + 1.5 * rise_m, motion.standing)
